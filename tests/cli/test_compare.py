"""`accviz compare` takes named models, a score for each class, and a threshold for each model."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import accuracy_score, log_loss, recall_score

from accviz._cli import reports
from tests.cli.loans import FRAME

CLASSES = ["bird", "cat", "dog"]
RNG = np.random.default_rng(0)
CODES = RNG.integers(3, size=300)
TRUTH = np.take(CLASSES, CODES)
SCORES = {
    name: softmax(skill * np.eye(3)[CODES] + RNG.normal(size=(300, 3)), axis=1)
    for name, skill in (("old", 1), ("new", 2))
}
PETS = pd.DataFrame(
    {"pet": TRUTH, "id": range(300)}
    | {f"{name}_{pet}": SCORES[name][:, i] for name in SCORES for i, pet in enumerate(CLASSES)}
)
OLD, NEW = "old=old_cat,old_dog,old_bird", "new=new_dog,new_bird,new_cat"
LOANS = "--true truth --pos-label défaut"


def assert_figures(result, kept=slice(None)):
    assert list(result["models"]) == ["old", "new"]
    for name, model in result["models"].items():
        truth, scores = TRUTH[kept], SCORES[name][kept]
        accuracy = accuracy_score(truth, np.take(CLASSES, scores.argmax(axis=1)))
        figures = [model["metrics"][metric]["value"] for metric in ("n", "accuracy", "log_loss")]
        assert figures == pytest.approx([len(truth), accuracy, log_loss(truth, scores)])


def thresholds(result):
    return {name: model["threshold"] for name, model in result["models"].items()}


@pytest.mark.parametrize("models", [f"{OLD} {NEW}", "old new", f"old --model {NEW}"])
@pytest.mark.parametrize("files", ["a.csv", "a.parquet", "truth.csv scores.csv --id id"])
def test_columns_are_matched_to_classes_by_name_in_any_order(files, models, record):
    PETS.to_csv("a.csv")
    PETS.to_parquet("a.parquet")
    PETS[["id", "pet"]].to_csv("truth.csv")
    PETS.drop(columns="pet")[::-1].to_csv("scores.csv")
    assert_figures(record(f"compare {files} --true pet --model {models}"))


def test_one_model_s_columns_may_be_the_classes_themselves(record):
    PETS.rename(columns=lambda name: name.removeprefix("new_")).to_csv("a.csv")
    assert_figures(record(f"compare a.csv --true pet --model {OLD} new=dog,bird,cat"))


def test_unnamed_columns_follow_classes_and_need_it_unless_they_add_up_to_one(record, refusal):
    rows = PETS.set_axis(["pet", "id", *"abcdef"], axis=1)
    rows.to_csv("a.csv")
    command = "compare a.csv --true pet --model old=c,a,b new=f,d,e"
    assert_figures(record(f"{command} --classes dog bird cat"))
    rows.assign(**np.log(rows[list("abcdef")])).to_csv("a.csv")
    assert re.search("--model 'old' are not named.*--classes", refusal(command))
    assert_figures(record(f"{command} --classes dog bird cat --score-kind logit"))


@pytest.mark.parametrize("ending", ["csv", "parquet", "jsonl"])
def test_a_cell_may_hold_a_list_of_scores(ending, record):
    rows = pd.DataFrame({"pet": TRUTH} | {name: SCORES[name].tolist() for name in SCORES})
    rows.loc[0, "old"] = None
    rows.loc[1, "new"][2:] = [None]
    {
        "csv": rows.to_csv,
        "parquet": rows.to_parquet,
        "jsonl": lambda path: rows.to_json(path, lines=True, orient="records"),
    }[ending](f"a.{ending}")
    result = record(f"compare a.{ending} --true pet --model old new --missing drop")
    assert_figures(result, slice(2, None))


def test_a_gap_in_one_column_drops_the_row_for_every_model(record, refusal):
    PETS.assign(old_dog=PETS["old_dog"][3:], new_cat=PETS["new_cat"][:-2]).to_csv("a.csv")
    command = f"compare a.csv --true pet --model {OLD} {NEW}"
    assert re.search("--model 'old'.*--missing drop", refusal(command))
    assert_figures(record(f"{command} --missing drop"), slice(3, -2))


def equal_models(n=4000, positives=0.5):
    """Return two models that are each right on 90% of the rows, and the rows that "new" breaks."""
    rng = np.random.default_rng(0)
    y = rng.random(n) < positives
    old, new = (1.0 * (y ^ (rng.random(n) < 0.1)) for _ in range(2))
    rows = pd.DataFrame({"y": 1 * y, "old": old, "new": new, "id": range(n), "amount": 0.1})
    return rows, rows.index[(old == y) & (new != y)]


def without(rows, index, *columns):
    return rows.assign(**{name: rows[name].drop(index) for name in columns})


@pytest.mark.parametrize("models", ["old new", "new old", "old new twin"])
@pytest.mark.parametrize("missing", ["--missing drop", ""])
def test_a_model_cannot_win_or_pass_by_leaving_its_hard_rows_empty(models, missing, refusal, run):
    rows, hard = equal_models()
    rows = without(rows.assign(twin=rows["new"]), hard, "new", "twin")
    rows.to_csv("a.csv")
    command = f"compare a.csv --true y --model {models} {missing} --require 'accuracy >= 0.02'"
    message = refusal(command)
    assert f"--model 'new' has no prediction for {len(hard)} rows that another model" in message
    assert "Fill the empty cells" in message
    assert "'old'" not in message
    rows.fillna(dict.fromkeys(["new", "twin"], 1 - rows["y"])).to_csv("a.csv")
    assert run(command)[0] == 1


def test_a_model_cannot_leave_its_hard_rows_out_of_its_own_file(refusal):
    rows, hard = equal_models()
    rows[["id", "y", "old"]].to_csv("a.csv")
    rows[["id", "new"]].drop(hard).to_csv("b.csv")
    command = "compare a.csv b.csv --id id --true y --model old new --missing drop"
    assert f"'new' has no prediction for {len(hard)} rows" in refusal(command)


def test_only_three_rows_of_a_large_file_may_be_missing_from_one_model(record, refusal):
    rows, hard = equal_models()
    command = "compare a.csv --true y --model old new --missing drop"
    without(rows, hard[:3], "new").to_csv("a.csv")
    for flags in ("", "--weight amount"):
        assert record(f"{command} {flags}")["models"]["old"]["metrics"]["n"]["value"] == 3997
    without(rows, hard[:4], "new").to_csv("a.csv")
    assert "'new' has no prediction for 4 rows" in refusal(command)


def test_a_few_missing_rows_matter_in_a_rare_class(refusal):
    rows, _ = equal_models(positives=0.005)
    without(rows, rows.index[rows["y"] == 1][:2], "new").to_csv("a.csv")
    assert "for 2 rows" in refusal("compare a.csv --true y --model old new --missing drop")


@pytest.mark.parametrize(
    "flags", ["--weight amount", "--score-kind probability --goal cost.fn=amount cost.fp=1"]
)
def test_one_missing_row_matters_if_it_has_a_large_weight_or_price(flags, refusal):
    rows, hard = equal_models()
    rows.loc[hard[0], "amount"] = 5
    without(rows, hard[:1], "new").to_csv("a.csv")
    assert "for 1 row " in refusal(f"compare a.csv --true y --model old new --missing drop {flags}")


def test_rows_without_a_true_label_or_without_any_prediction_are_still_dropped(record):
    rows = without(equal_models()[0], range(100), "old", "new")
    rows = without(rows, range(100, 200), "y", "new")
    rows.loc[200:299, ["y", "new"]] = -100, np.nan
    rows.to_csv("a.csv")
    models = record("compare a.csv --true y --model old new --missing drop --ignore -100")["models"]
    assert [model["metrics"]["n"]["value"] for model in models.values()] == [3700, 3700]


def test_a_model_of_one_column_takes_a_name_and_a_column_with_the_whole_name_wins(record):
    FRAME.assign(**{"a=old": FRAME["risk"]}).to_csv("a.csv")
    plain = record(f"compare a.csv {LOANS} --model risk old guess")["models"]
    named = record(f"compare a.csv {LOANS} --model a=old b=old c=guess")["models"]
    assert named == {"a=old": plain["risk"], "b": plain["old"], "c": plain["guess"]}
    result = record(f"compare a.csv {LOANS} --model a=old b=old --threshold a=old=0.2")
    assert thresholds(result) == {"a=old": 0.2, "b": 0.5}


def test_two_columns_of_two_classes_do_not_choose_the_positive_one(record):
    y, p = np.where(TRUTH == "dog", "yes", "no"), SCORES["new"][:, 2]
    pd.DataFrame({"y": y, "p_no": 1 - p, "p_yes": p, "q": p}).to_csv("a.csv")
    models = record("compare a.csv --true y --model both=p_no,p_yes q")["models"].values()
    recalls = [model["metrics"]["recall"]["value"] for model in models]
    assert recalls == pytest.approx([recall_score(y == "yes", p >= 0.5)] * 2)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (f"{OLD} new=new_cat,new_dgo", "'new=new_cat,new_dgo' names 'new_dgo'.*mean 'new_dog'"),
        (f"{OLD} new=new_cat,new_dog", "--model 'new' has 2 columns, but there are 3 classes"),
        (f"{OLD} new=new_cat,new_cat,new_dog", "--model 'new' .*'new_cat' more than once"),
        (f"{OLD} new_cat,new_dog,new_bird", "name the model, as in --model NAME=COL1,COL2"),
        (f"{OLD} new_cat", "--model 'new_cat' has one number.*--model NAME=COL1,COL2,COL3"),
        (f"{OLD} old=new_cat,new_dog,new_bird", "two models called 'old'"),
        ("old new", "'new_eel'.* are not one for each of the classes.*--model new=COL1,COL2"),
        ("old neu", "--model is 'neu', which is not a column"),
        (f"{OLD} {NEW} --threshold 0.6", "--threshold would do nothing.*--goal min_accuracy="),
        (f"{OLD} {NEW} --threshold new=0.6", "--threshold would do nothing: --model 'new'"),
        (f"{OLD} {NEW} --threshold 0.6 --goal maximize=f1", "--goal min_accuracy="),
    ],
)
def test_a_bad_model_gets_one_plain_message(flags, message, refusal):
    PETS.assign(new_eel=0.0).to_csv("a.csv")
    assert re.search(message, refusal(f"compare a.csv --true pet --model {flags}"))


def test_multiclass_scores_take_a_threshold_beside_a_minimum_accuracy(record, compared):
    PETS.to_csv("a.csv")
    record(f"compare a.csv --true pet --model {OLD} {NEW} --threshold .7 .5 --goal min_accuracy=.8")
    goal = {"min_accuracy": 0.8}
    assert compared == {"old": (0.7, goal), "new": (0.5, goal)}


@pytest.mark.parametrize(
    ("words", "old", "new"),
    [
        ("clean.csv --threshold 0.3", 0.3, 0.3),
        ("clean.csv --threshold new=0.12 old=30%", 0.3, 0.12),
        ("clean.csv --threshold new=0.12 --threshold old=0.3", 0.3, 0.12),
        ("clean.csv --threshold new=0.12", 0.5, 0.12),
        ("clean.csv --threshold 0.3 0.12", 0.3, 0.12),
        ("clean.csv --threshold -0.5 -0.25 --score-kind margin", -0.5, -0.25),
        ("--threshold 0.3 clean.csv", 0.3, 0.3),
        ("--threshold=0.3 clean.csv", 0.3, 0.3),
        ("--threshold 0.3 year=2024", 0.3, 0.3),
        ("--threshold old=0.3 new=0.12 clean.csv", 0.3, 0.12),
        ("clean.csv --threshold 0.3 0.12 --goal cost.fn=amount cost.fp=500", 0.3, 0.12),
        ("clean.csv --threshold 0.3 --goal min_precision=0.9999", 0.3, 0.3),
    ],
)
def test_each_model_is_cut_at_its_own_threshold(words, old, new, record):
    Path("year=2024").write_bytes(Path("clean.csv").read_bytes())
    result = record(f"compare {words} {LOANS} --model old new=risk")
    assert thresholds(result) == {"old": old, "new": new}
    recalls = [model["metrics"]["recall"]["value"] for model in result["models"].values()]
    flagged = FRAME["old"] >= old, FRAME["risk"] >= new
    assert recalls == pytest.approx([recall_score(FRAME["truth"] == "défaut", f) for f in flagged])


@pytest.fixture
def compared(monkeypatch):
    """Hold the threshold and the goal of each report that is compared, with no goal of its own."""
    seen, compare = {}, reports.Comparison.__init__

    def spy(self, models, *, metric):
        seen.update({name: (report.threshold, report.goal) for name, report in models.items()})
        compare(self, models, metric=metric)

    monkeypatch.setattr(reports.Comparison, "__init__", spy)
    return seen


def test_a_goal_judges_frozen_thresholds_and_a_model_of_labels_gets_none(record, compared):
    command = f"compare clean.csv {LOANS} --model guess old risk --goal min_recall=0.9"
    record(f"{command} --threshold old=0.3 risk=0.6")
    goal = {"min_recall": 0.9}
    assert compared == {"guess": (None, None), "old": (0.3, goal), "risk": (0.6, goal)}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("old guess --threshold guess=0.3", "--model 'guess' contains labels.*--threshold old=0.3"),
        ("guess old --threshold 0.3 0.2", "--model 'guess' contains labels.*--threshold old=0.3"),
        ("guess truth --threshold 0.3", "every --model contains labels"),
        ("old risk --threshold rsik=0.3", "names 'rsik', which is not a --model.*mean 'risk'"),
        ("old risk --threshold 0.1 0.2 0.3", "has 3 values, and there are 2 models"),
        ("old risk guess --threshold 0.1 0.2", "has 2 values, and there are 3 models"),
        ("old risk --threshold 0.1 risk=0.2", "Name a model for each"),
        ("old risk --threshold old=0.1 old=0.2", "gives 'old' twice"),
        ("old risk --threshold old=0.1 risk=high", "--threshold: 'high' is not a number"),
        ("old risk --threshold old=0.1 --goal min_recall=0.8", "--model 'risk' has none"),
        ("old guess --goal min_recall=0.8", "--goal needs scores"),
    ],
)
def test_a_bad_threshold_gets_one_plain_message(flags, message, refusal):
    assert re.search(message, refusal(f"compare clean.csv {LOANS} --model {flags}"))
