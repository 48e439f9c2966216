"""The truth and the predictions may be in two files that share an id."""

import pandas as pd
import pytest

from accviz import Report, compare
from tests.cli.loans import COLUMNS, FRAME, OPTIONS, expected

ROWS = FRAME.assign(id=1234567890123456000 + FRAME.index)
TRUTH, SCORES = (
    ROWS[["id", "truth", "amount"]],
    ROWS[["old", "risk", "id"]].sample(frac=1, random_state=0),
)
COMMAND = f"report truth.csv scores.csv {COLUMNS} --id id"


def save(truth=TRUTH, scores=SCORES):
    truth.to_csv("truth.csv", index=False)
    scores.to_csv("scores.csv", index=False)


def test_rows_pair_by_id_across_formats_and_dialects(record):
    TRUTH.to_csv("truth.csv", sep=";", decimal=",")
    SCORES.set_index("id").to_parquet("scores.parquet")
    files = "truth.csv scores.parquet --id id"
    assert record(f"report {files} {COLUMNS} --weight amount") == expected(sample_weight="amount")
    models = {
        name: Report.from_frame(FRAME, **OPTIONS | {"y_score": name}) for name in ("old", "risk")
    }
    result = record(f"compare {files} --true truth --pos-label défaut --model old risk")
    assert result == compare(models).to_dict()


def test_a_solution_and_a_submission_may_name_their_columns_alike(record, refusal):
    save(scores=SCORES.rename(columns={"risk": "truth"}))
    command = "report truth.csv scores.csv --id id --true truth --score truth --pos-label défaut"
    assert record(command) == expected()
    save()
    assert "only one file has it" in refusal(command)


def test_a_column_in_both_files_is_the_model_s_from_the_second_and_else_the_first_s(record):
    save(TRUTH.assign(risk=0.5), SCORES.assign(truth="payé", amount=1))
    assert record(f"{COMMAND} --weight amount") == expected(sample_weight="amount")


def test_ids_that_one_file_lacks_are_counted_or_dropped(record, refusal):
    save(TRUTH[3:], SCORES.drop(index=[398, 399]))
    message = refusal(COMMAND)
    assert "'scores.csv' lacks 2 ids of 'truth.csv', such as '1234567890123456398'" in message
    assert "'truth.csv' lacks 3 ids" in message
    result = record(f"{COMMAND} --missing drop --weight amount")
    assert result["metrics"] == expected(FRAME[3:398], sample_weight="amount")["metrics"]
    assert "5 of 400 rows" in next(
        f["message"] for f in result["findings"] if f["code"] == "rows-dropped"
    )


def test_empty_ids_do_not_pair(refusal):
    save(*(part.assign(id=part["id"].astype(str).mask(part.index < 2)) for part in (TRUTH, SCORES)))
    assert "such as an empty one" in refusal(COMMAND)


@pytest.mark.parametrize(
    ("scores", "command", "message"),
    [
        (pd.concat([SCORES, SCORES[:4]]), COMMAND, "repeats 4 ids in 'scores.csv'"),
        (SCORES.assign(id=SCORES.index), f"{COMMAND} --missing drop", "Write the ids the same way"),
        (SCORES.rename(columns={"id": "key"}), COMMAND, "'scores.csv': --id is 'id', which is not"),
        (SCORES.drop(columns="risk"), COMMAND, "--score is 'risk', which is not a column"),
        (SCORES, COMMAND.removesuffix(" --id id"), "To join two files"),
        (SCORES, COMMAND.replace("truth.csv", "truth.csv clean.csv"), "the limit is two"),
    ],
)
def test_an_ambiguous_join_is_refused(scores, command, message, refusal):
    save(scores=scores)
    assert message in refusal(command)
