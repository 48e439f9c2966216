"""Batches, sequences, masks, sets and records give the report of the plain rows in them."""

import datetime as dt
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from accviz import InputError, Report
from tests import kinds
from tests.inputs.reading import assert_same_numbers, cells, codes, labels, refusal, value
from tests.inputs.stand_ins import DenseVector, Tensor

Y, P = kinds.multiclass_rows(3, 240)
GUESS, LOGITS = P.argmax(axis=1), np.log(P) + 2
BIT, CHANCE = kinds.binary_rows(240)
NAMES = np.array(["cat", "dog", "owl"])
CUTS = [7, 30, 31, 100, 170]


def assert_same_figures(report, reference):
    pd.testing.assert_frame_equal(report.metrics(), reference.metrics(), atol=1e-6)
    assert cells(report) == cells(reference)


SHAPES = {
    "equal batches": lambda rows: np.split(rows, 10),
    "a short last batch": lambda rows: np.split(rows, range(32, 240, 32)),
    "batches of one row": lambda rows: np.split(rows, 240),
    "tensors": lambda rows: [
        Tensor(batch, rows.dtype.kind == "f") for batch in np.split(rows, CUTS)
    ],
    "nested lists": lambda rows: [batch.tolist() for batch in np.split(rows, CUTS)],
    "an empty sequence": lambda rows: [batch.tolist() for batch in np.split(rows, [50, 50])],
    "padded sequences": lambda rows: rows.reshape(12, 20, *rows.shape[1:]),
    "masks": lambda rows: rows.reshape(4, 6, 10, *rows.shape[1:]),
    "masks of two sizes": lambda rows: [
        rows[:40].reshape(5, 8, *rows.shape[1:]),
        rows[40:].reshape(10, 20, *rows.shape[1:]),
    ],
    "a Series of arrays": lambda rows: pd.Series(np.split(rows, CUTS)),
    "Polars lists": lambda rows: pl.Series([batch.tolist() for batch in np.split(rows, CUTS)]),
    "equal Polars lists": lambda rows: pl.Series([batch.tolist() for batch in np.split(rows, 10)]),
    "Arrow lists": lambda rows: pa.array([batch.tolist() for batch in np.split(rows, CUTS)]),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("answers", [{"y_pred": GUESS}, {"y_score": P}], ids=min)
def test_each_element_is_a_row(shape, answers):
    shaped = Report(shape(Y), **{name: shape(values) for name, values in answers.items()})
    assert_same_figures(shaped, Report(Y, **answers))
    assert value(shaped, "accuracy") == pytest.approx(metrics.accuracy_score(Y, GUESS))


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_task_says_that_zeros_and_ones_are_cases(shape):
    report = Report(shape(BIT), y_score=shape(CHANCE), task="binary")
    assert_same_figures(report, Report(BIT, y_score=CHANCE))


def test_batches_of_answers_join_beside_a_flat_truth():
    assert_same_numbers(Report(Y, y_score=np.split(P, CUTS)), Report(Y, y_score=P))


def test_tags_are_sequences_once_one_repeats():
    report = Report([["O", "O", "PER"], ["LOC", "O"]], [["O", "PER", "PER"], ["LOC", "O"]])
    assert (value(report, "n"), value(report, "accuracy")) == (5, 0.8)


def test_what_goes_with_the_rows_may_come_once_a_sequence():
    of_row = np.repeat(np.arange(12), 20)
    by_sequence = {
        "groups": np.arange(12),
        "sample_weight": 1 + np.arange(12) % 3,
        "by": np.array(["news", "chat"] * 6),
    }
    report = Report(Y.reshape(12, 20), GUESS.reshape(12, 20), **by_sequence)
    reference = Report(Y, GUESS, **{name: values[of_row] for name, values in by_sequence.items()})
    assert_same_numbers(report, reference)
    pd.testing.assert_frame_equal(report.breakdown(), reference.breakdown())
    with refusal("groups has 5 entries, and y_true has 12 sequences with 240 elements"):
        Report(Y.reshape(12, 20), GUESS.reshape(12, 20), groups=range(5))


@pytest.mark.parametrize("padding", [-100, 255])
def test_padding_is_left_out_whatever_is_beside_it(padding):
    true = np.r_[Y, [padding] * 60].reshape(15, 20)
    scores = np.r_[P, np.full((60, 3), np.nan)].reshape(15, 20, 3)
    report = Report(true, y_score=scores, ignore=padding)
    assert_same_figures(report, Report(Y, y_score=P))
    assert report.to_dict()["n_ignored"] == 60
    assert f"60 rows of “{padding}” left out" in str(report)
    both = Report(true, np.r_[GUESS, [padding] * 60].reshape(15, 20), ignore=[padding])
    assert_same_figures(both, Report(Y, GUESS))


def test_a_model_may_score_the_class_that_is_ignored():
    report = Report(Y, y_score=P, ignore=0)
    assert value(report, "accuracy") == pytest.approx((Y == GUESS)[Y != 0].mean())
    expected = metrics.f1_score(Y[Y != 0], GUESS[Y != 0], labels=[1, 2], average="macro")
    assert value(report, "f1_macro") == pytest.approx(expected)
    assert "class-absent" not in codes(report)
    kept = Report(Y[Y != 0], y_score=P[Y != 0], classes=[0, 1, 2])
    assert_same_figures(report.one_vs_rest(1), kept.one_vs_rest(1))


TOPICS = [set(NAMES[row > 0.3]) - {"owl"} for row in P[::-1]]
ANSWERED = [set(NAMES[row > 0.4]) for row in (P + P[::-1]) / 2]


@pytest.mark.parametrize("row", [set, frozenset, list, tuple, lambda s: np.array(list(s), object)])
@pytest.mark.parametrize("column", [list, pd.Series])
def test_sets_of_labels_are_multilabel(row, column):
    report = Report(column([*map(row, TOPICS)]), column([*map(row, ANSWERED)]))
    true, predicted = map(MultiLabelBinarizer(classes=NAMES).fit_transform, (TOPICS, ANSWERED))
    assert labels(report) == list(NAMES)
    assert value(report, "accuracy") == pytest.approx(metrics.accuracy_score(true, predicted))
    expected = metrics.f1_score(true, predicted, average="micro")
    assert value(report, "f1_micro") == pytest.approx(expected)


def test_sets_pair_with_named_scores():
    scores = pd.DataFrame(P, columns=NAMES)[["owl", "cat", "dog"]]
    true = MultiLabelBinarizer(classes=list(scores)).fit_transform(TOPICS)
    assert cells(Report(TOPICS, y_score=scores)) == cells(Report(true, y_score=scores.to_numpy()))


def test_lists_of_one_name_each_stay_one_column():
    report = Report([[name] for name in NAMES[Y]], [[name] for name in NAMES[GUESS]])
    assert_same_numbers(report, Report(Y, GUESS))


def test_a_pair_of_scores_for_each_label_is_multilabel():
    true, scores = kinds.multilabel_rows()
    pairs = [np.column_stack([1 - column, column]) for column in scores.T]
    assert_same_numbers(Report(true, y_score=pairs), Report(true, y_score=scores))


def test_batches_of_multilabel_rows_stay_multilabel():
    true, scores = kinds.multilabel_rows()
    report = Report(np.split(true, [256, 512]), y_score=np.split(scores, [256, 512]))
    assert_same_numbers(report, Report(true, y_score=scores))


def best_first(row):
    return [{"label": str(NAMES[i]), "score": float(row[i])} for i in np.argsort(-row)]


RECORDS = {
    "every class": best_first,
    "a mapping": lambda row: {record["label"]: record["score"] for record in best_first(row)},
    "zero-shot": lambda row: {
        "sequence": "some text",
        "labels": [record["label"] for record in best_first(row)],
        "scores": [record["score"] for record in best_first(row)],
    },
}


@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
@pytest.mark.parametrize("argument", ["y_pred", "y_score"])
def test_records_that_score_every_class_are_scores(record, argument):
    records = [record(row) for row in P]
    assert_same_numbers(Report(NAMES[Y], **{argument: records}), Report(Y, y_score=P))
    numbered = Report(Y, **{argument: records}, class_names=list(NAMES))
    assert_same_numbers(numbered, Report(Y, y_score=P))


@pytest.mark.parametrize(
    "records",
    [
        [best_first(row)[0] for row in P],
        [best_first(row)[:1] for row in P],
        [best_first(row)[:2] for row in P],
        [[best_first(row)[0] for row in batch] for batch in np.split(P, 10)],
        pd.Series([best_first(row)[0] for row in P]),
        pl.Series([best_first(row)[0] for row in P]),
    ],
    ids=["top", "top 1", "top 2", "batches", "pandas", "Polars"],
)
def test_records_of_the_best_classes_are_a_prediction_and_its_confidence(records):
    reference = Report(NAMES[Y], NAMES[GUESS], confidence=P.max(axis=1))
    assert_same_numbers(Report(NAMES[Y], records), reference)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda scores: Tensor(scores, requires_grad=True, dtype="torch.bfloat16"),
        lambda scores: [Tensor(row, requires_grad=True) for row in scores],
        lambda scores: [[Tensor(score, requires_grad=True) for score in row] for row in scores],
        lambda scores: pd.Series([DenseVector(row) for row in scores]),
    ],
    ids=["bfloat16", "rows with gradients", "numbers with gradients", "Spark vectors"],
)
def test_what_numpy_cannot_take_is_converted(wrap):
    scores = P.astype(np.float32)
    assert_same_numbers(Report(Y, y_score=wrap(scores)), Report(Y, y_score=scores))


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_integer_scores_that_floats_would_tie_are_refused(container):
    scores = container([2**60 + 1, 2**60 + 2, 2**60 + 3])
    with refusal("y_score contains integers.*Subtract"):
        Report([0, 1, 1], y_score=scores)


@pytest.mark.parametrize(
    ("true", "name", "container", "right"),
    [
        (Y, "y_score", P.T, P),
        (Y, "y_score", P.T.tolist(), P),
        (Y, "y_score", (LOGITS, np.zeros((240, 7, 16))), LOGITS),
        (Y, "y_score", (Tensor(LOGITS, True), Tensor(np.zeros((240, 16)), True)), LOGITS),
        (Y.reshape(4, 6, 10), "y_score", np.moveaxis(P.reshape(4, 6, 10, 3), 3, 1), P),
        (Y.reshape(12, 20), "y_score", Tensor(np.moveaxis(P.reshape(12, 20, 3), 2, 1)), P),
        (Y, "y_pred", [{"answer": ["cat", "dog", "owl"][code]} for code in GUESS], None),
    ],
)
def test_the_code_in_a_refusal_gives_the_right_report(true, name, container, right):
    true = true if right is not None else NAMES[true]
    with pytest.raises(InputError) as refused:
        Report(true, **{name: container})
    cure = re.search(
        r"(?:[Pp]ass|such as|as in) ([\w.(\[]*(?:y_score|\[row).*?)(?:, and .*|\. Pick out .*)?\.$",
        str(refused.value),
    )
    cured = eval(
        cure[1].rpartition("the text encoding, such as ")[2], {"numpy": np, name: container}
    )
    reference = Report(Y, GUESS) if right is None else Report(Y, y_score=right)
    assert_same_figures(Report(true, **{name: cured}), reference)


@pytest.mark.parametrize(
    ("arguments", "words", "cure"),
    [
        ({"y_true": np.r_[Y[:-1], -100], "y_score": P}, "ignore=-100", {"ignore": -100}),
        ({"y_true": np.r_[BIT[:-1], -100], "y_score": CHANCE}, "ignore=-100", {"ignore": -100}),
        (
            {"y_true": np.r_[Y[:-1], -100], "y_pred": GUESS, "ignore": "-100"},
            "ignore=-100",
            {"ignore": -100},
        ),
        ({"y_pred": NAMES[GUESS]}, "class_names=", {"class_names": dict(enumerate(NAMES))}),
        ({"y_pred": [best_first(row) for row in P]}, "class_names=", {"class_names": NAMES}),
        (
            {"y_pred": GUESS, "y_score": P.max(axis=1)},
            "confidence=",
            {"y_score": None, "confidence": P.max(axis=1)},
        ),
        ({"y_pred": GUESS, "task": "binary"}, 'task="multiclass"', {"task": "multiclass"}),
        (
            {"y_true": [[0, 0, 1], [2]], "y_pred": [[0], [1, 2]]},
            'task="multilabel"',
            {"task": "multilabel"},
        ),
        (
            {"y_true": [["a"], ["a", "b"]], "y_pred": ["a", "b"]},
            "{label} for label in y_pred",
            {"y_pred": [{"a"}, {"b"}]},
        ),
        (
            {"y_true": ["a", "b"], "y_pred": [["a"], ["a", "b"]]},
            "{label} for label in y_true",
            {"y_true": [{"a"}, {"b"}]},
        ),
        (
            {"y_true": BIT.reshape(12, 20), "y_pred": BIT.reshape(12, 20), "ignore": 0},
            'task="binary"',
            {"task": "binary"},
        ),
    ],
)
def test_the_option_in_a_refusal_cures_it(arguments, words, cure):
    arguments = {"y_true": Y} | arguments
    with refusal(re.escape(words)):
        Report(**arguments)
    assert value(Report(**arguments | cure), "accuracy") >= 0


def test_a_class_that_was_read_as_a_gap_is_cured_by_reading_again(tmp_path):
    file = tmp_path / "pain.csv"
    file.write_text("true,guess\nNone,None\nMild,None\nSevere,Severe\n")
    with refusal("keep_default_na=False"):
        Report.from_frame(pd.read_csv(file), y_true="true", y_pred="guess")
    frame = pd.read_csv(file, keep_default_na=False)
    assert labels(Report.from_frame(frame, y_true="true", y_pred="guess")) == [
        "Mild",
        "None",
        "Severe",
    ]


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, np.ndarray.tolist, list])
def test_half_the_rows_of_two_columns_are_no_batches(container):
    with refusal("240 rows but y_score has 120"):
        Report(BIT, y_score=container(np.c_[1 - CHANCE, CHANCE][:120]))


def test_lists_of_numbers_that_never_repeat_are_doubted():
    true = np.argsort(P, axis=1)[:, :2]
    lists = true.tolist(), true[:, ::-1].tolist()
    assert 'task="multilabel"' in Report(*lists).findings()[0].message
    assert value(Report(*lists, task="multilabel"), "accuracy") == 1
    assert "shape-guessed" not in codes(Report(*lists, task="multiclass"))


@pytest.mark.parametrize("row", [set, sorted])
def test_records_beside_sets_of_labels_are_sets_or_scores(row):
    true = [*map(row, TOPICS)]
    chosen = [[{"label": name, "score": 0.9} for name in answer] for answer in ANSWERED]
    assert_same_numbers(Report(true, chosen), Report(TOPICS, ANSWERED))
    report = Report([row("ab"), row("ba")], [{"a": 0.9, "b": 0.1}, {"a": 0.9, "b": 0.9}])
    assert value(report, "f1_micro") == pytest.approx(6 / 7)


def test_a_matrix_of_truth_pairs_with_predicted_sets():
    true = [[1, 0, 1], [0, 1, 0], [0, 0, 1]]
    assert value(Report(true, [{0, 2}, {1}, {1}]), "accuracy") == pytest.approx(2 / 3)
    named = pd.DataFrame(true, columns=list("zya"))
    assert value(Report(named, [{"z", "a"}, {"y"}, {"y"}]), "accuracy") == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("records", "words"),
    [
        ([{"spam": 0.2}, {"spam": 0.9}], r"\[row\['spam'\] for row in y_score\]"),
        ([{"label": "ham", "score": np.str_("high")}] * 2, "Pick out the labels"),
        ([{"labels": ["ham", "spam"], "scores": [0.9]}] * 2, "Pick out the labels"),
        (
            [
                {"labels": ["ham", "spam"], "scores": [0.9, 0.1]},
                dict.fromkeys(["labels", "scores"]),
            ],
            "missing=",
        ),
    ],
)
def test_records_that_say_too_little_are_refused(records, words):
    with refusal(words):
        Report(["ham", "spam"], y_score=records)


MASKS, MASK_SCORES = Y[:216].reshape(6, 6, 6), P[:216].reshape(6, 6, 6, 3)


@pytest.mark.parametrize("batch", [None, 2, 3])
def test_channels_that_come_first_are_refused_with_the_code_that_moves_them(batch):
    def as_given(array):
        return array if batch is None else np.split(array, 6 // batch)

    def cured(name, container, **others):
        with pytest.raises(InputError) as refused:
            Report(**{name: container}, **others)
        code = re.search(r"[Pp]ass (.*?)(, and move.*)?\.$", str(refused.value))[1]
        return eval(code, {"numpy": np, name: container})

    one_hot, scores = (as_given(np.moveaxis(a, 3, 1)) for a in (np.eye(3)[MASKS], MASK_SCORES))
    moved = cured("y_score", scores, y_true=as_given(MASKS))
    for true in (as_given(MASKS), cured("y_true", one_hot, y_score=scores)):
        assert_same_figures(Report(true, y_score=moved), Report(Y[:216], y_score=P[:216]))


def test_batches_of_sentences_take_an_entry_for_each_sentence():
    true, guess = ([a[:96].reshape(8, 12), a[96:].reshape(16, 9)] for a in (Y, GUESS))
    of_row = np.repeat(np.arange(24), [12] * 8 + [9] * 16)
    pictures = [np.zeros((8, 3, 5, 5)), np.ones((16, 3, 5, 5))]
    report = Report(true, guess, groups=range(24), features={"n": range(24)}, images=pictures)
    assert_same_figures(report, Report(Y, GUESS, groups=of_row))
    assert report.rows().sort_index()["n"].tolist() == of_row.tolist()


def test_equal_batches_of_multilabel_rows_are_doubted():
    true, scores = kinds.multilabel_rows()
    batches = {"y_true": np.split(true, 15), "y_score": np.split(scores, 15)}
    assert codes(Report(**batches, groups=range(15)))[0] == "shape-guessed"
    assert_same_numbers(Report(**batches, task="multilabel"), Report(true, y_score=scores))
    assert "shape-guessed" not in codes(Report(*[BIT.reshape(4, 6, 10)] * 2))


def test_the_spans_of_a_tagger_are_refused():
    span = {"entity": "PER", "score": 0.9, "start": 0, "end": 3}
    with refusal("contains spans of text"):
        Report([["PER", "O", "O"], ["O", "O"]], [[span], []])


def test_dates_beside_sets_of_labels_are_refused_with_a_cause():
    with pytest.raises(InputError, match="y_pred"):
        Report([{"a"}, {"a", "b"}], [dt.date(2024, 1, 1)] * 2)
