"""Numbers, dates and names are read as they were meant, or the error names a cure."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from accviz import Report
from tests.cli.loans import COLUMNS, FRAME, P, Y, expected

GUESSES = "--true truth --pred guess --pos-label défaut"
WHOLE = FRAME["amount"].round().astype(int)
SWAPPED = str.maketrans(",.", ".,")


def cures(message, flag):
    return [
        f"{flag} {shlex.quote(value.strip(chr(39)))}"
        for value in re.findall(rf"{flag} ('.'|[\w%/]+)", message)
    ]


def sizes(result):
    return {row["subgroup"]: row["n"] for row in result["breakdown"] if row["metric"] == "accuracy"}


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(
    "written",
    [
        "{:,.2f}".format,
        lambda value: f"{value:,.2f}".translate(SWAPPED),
        lambda value: f"{value:,.2f}".replace(",", "\u202f").replace(".", ","),
        lambda value: f"{value:,.2f}".replace(",", "'"),
        "${:,.2f}".format,
        lambda value: f"{value:,.2f} €".translate(SWAPPED),
        "USD {:.2f}".format,
        "{:.2f} kg".format,
        "{:.8E}".format,
    ],
)
def test_an_amount_is_read_however_it_is_written(written, separator, record):
    FRAME.assign(amount=FRAME["amount"].map(written)).to_csv("a.csv", sep=separator)
    result = record(f"report a.csv {COLUMNS} --weight amount --by amount")
    assert result == expected(sample_weight="amount", by="amount")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("decimal", [".", ","])
@pytest.mark.parametrize("thousands", [".", ","])
def test_whole_amounts_with_thousands_are_no_fractions(thousands, decimal, separator, record):
    written = WHOLE.map(lambda value: f"{value:,}".replace(",", thousands))
    FRAME.assign(amount=written).to_csv("a.csv", sep=separator, decimal=decimal)
    goal = {"cost": {"fn": "amount", "fp": 500}}
    result = record(f"report a.csv {COLUMNS} --goal cost.fn=amount cost.fp=500")
    assert result == expected(FRAME.assign(amount=WHOLE), goal=goal)


@pytest.mark.parametrize(("separator", "mark"), [(";", "."), (",", ","), (";", ","), (",", ".")])
def test_a_mark_that_could_be_either_is_settled_by_a_flag(separator, mark, record, refusal):
    # Beside 2, a value may well be a fraction. Beside 850, that would be odd.
    small = 2 if (separator == ";") == (mark == ".") else 850
    FRAME.assign(w=np.where(Y, f"1{mark}472", str(small))).to_csv("a.csv", sep=separator)
    command = f"report a.csv {GUESSES} --weight w"
    message = refusal(command)
    for flag, value in (("--thousands", 1472), ("--decimal", 1.472)):
        (cure,) = cures(message, flag)
        right = np.average(FRAME["truth"] == FRAME["guess"], weights=np.where(Y, value, small))
        assert record(f"{command} {cure}")["metrics"]["accuracy"]["value"] == pytest.approx(right)


@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ","), (";", ".")])
def test_weights_of_three_decimals_stay_fractions(separator, decimal, record):
    frame = FRAME.assign(w=(1 + P).round(3))
    frame.assign(w=frame["w"].map(lambda w: f"{w:.3f}".replace(".", decimal))).to_csv(
        "a.csv", sep=separator, decimal=decimal
    )
    assert record(f"report a.csv {COLUMNS} --weight w") == expected(frame, sample_weight="w")


def test_percentages_and_negative_amounts_are_read(record):
    FRAME.assign(risk=FRAME["risk"].map("{:.4%}".format)).to_csv("a.csv")
    assert record(f"report a.csv {COLUMNS}") == expected()
    margins = FRAME.assign(risk=(P - 0.5).round(4))
    for negative in ("({})", "−{}", "{}-"):
        written = [negative.format(-x) if x < 0 else str(x) for x in margins["risk"]]
        FRAME.assign(risk=written).to_csv("a.csv")
        assert record(f"report a.csv {COLUMNS}") == expected(margins)


@pytest.mark.parametrize(
    "values",
    [("5k", "700"), ("5k", "7k"),
     ("5 billion", "7 billion"), ("$5", "€7"), ("0.5", "0,7"), ("5%", "7"), ("1_000", "7"),
     ("1,23,4", "7"), ("about 5", "7")],
)  # fmt: skip
def test_a_number_that_would_change_its_meaning_is_refused(values, refusal):
    FRAME.assign(w=values * 200).to_csv("a.csv")
    assert "--weight 'w' contains" in refusal(f"report a.csv {COLUMNS} --weight w")


DAYS = FRAME["day"]
TIMES = DAYS + pd.to_timedelta(np.arange(400) % 24, "h")
SECONDS = (TIMES - pd.Timestamp("1970-01-01")) // pd.Timedelta("1s")
SERIAL = (DAYS - pd.Timestamp("1899-12-30")).dt.days
DATES = {
    **{form: TIMES.dt.strftime(form) for form in ("%d/%m/%Y", "%m/%d/%y %H:%M", "%Y/%m/%d")},
    **{form: TIMES.dt.strftime(form) for form in ("%d %b %Y", "%Y%m%d", "%Y%m", "%Y%m%d%H%M%S")},
    "categories": DAYS.dt.strftime("%Y-%m-%d").astype("category"),
    "months after a point": DAYS.dt.strftime("%m.%Y"),
    "serial days": SERIAL,
    "serial times": SERIAL + TIMES.dt.hour / 24,
    **{f"epoch in 1e-{power}": SECONDS * 10**power for power in (0, 3, 6, 9)},
    "UTC": TIMES.dt.tz_localize("UTC"),
    "the same instants in New York": TIMES.dt.tz_localize("UTC").dt.tz_convert("America/New_York"),
    "midnights in India": DAYS.dt.tz_localize("+05:30"),
}


def read_as_dates(numbers):
    return (
        f"--by 'x' contains numbers such as {numbers[0]}, which are read as dates such as "
        f"{DAYS[0]:%Y-%m-%d}."
    )


@pytest.mark.parametrize("form", DATES)
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_dates_give_months_however_they_are_written(form, ending, record):
    getattr(FRAME.assign(day=DATES[form]), f"to_{ending}")(f"a.{ending}")
    has_days = form not in ("%Y%m", "months after a point")  # which the tests over time use
    frame = FRAME if has_days else FRAME.assign(day=DAYS.dt.to_period("M").dt.start_time)
    assert record(f"report a.{ending} {COLUMNS} --by day") == expected(frame, by="day")


@pytest.mark.parametrize("form", ["%Y%m%d", "epoch in 1e-3"])
def test_numbers_that_can_only_be_dates_need_no_name(form, record):
    FRAME.assign(x=DATES[form]).to_json("a.jsonl", lines=True, orient="records", date_format="iso")
    result = record(f"report a.jsonl {COLUMNS} --by x", read_as_dates(DATES[form]))
    assert result == expected(FRAME.assign(x=DAYS), by="x")


@pytest.mark.parametrize("numbers", [SERIAL, SECONDS])
def test_numbers_that_may_be_dates_are_settled_by_a_flag(numbers, record, refusal):
    (frame := FRAME.assign(x=numbers)).to_csv("a.csv")
    command = f"report a.csv {COLUMNS} --by x"
    as_dates, as_numbers = cures(refusal(command), "--date-format")
    assert record(f"{command} {as_dates}", read_as_dates(numbers)) == expected(
        FRAME.assign(x=DAYS), by="x"
    )
    assert record(f"{command} {as_numbers}") == expected(frame, by="x")


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("salary", 30_000 + 97 * FRAME.index),
        ("income_per_month", 30_000 + 97 * FRAME.index),
        ("response_time_ms", 30_000 + 97 * FRAME.index),
        ("wait_time", 30_000 + 97 * FRAME.index),
        ("time", FRAME["amount"]),
        ("zip", 45_000 + FRAME.index // 10),
        ("user_id", 1_700_000_000 + FRAME.index // 10),
        ("month", DAYS.dt.month),
    ],
)
def test_other_numbers_are_no_dates(name, numbers, record):
    (frame := FRAME.assign(**{name: numbers})).to_csv("a.csv")
    assert record(f"report a.csv {COLUMNS} --by {name}") == expected(frame, by=name)


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%d.%m.%Y %H:%M", "%d/%m/%y"])
def test_day_or_month_first_is_settled_by_a_flag(form, record, refusal):
    early = pd.to_datetime({"year": 2024, "month": DAYS.dt.month, "day": DAYS.dt.day % 12 + 1})
    FRAME.assign(day=early.dt.strftime(form)).to_csv("a.csv")
    command = f"report a.csv {COLUMNS} --by day amount"
    day_first, month_first = cures(refusal(command), "--date-format")
    right = expected(FRAME.assign(day=early), by=["day", "amount"])
    assert record(f"{command} {day_first}") == right != record(f"{command} {month_first}")


def test_a_date_format_that_does_not_fit_is_refused(record, refusal):
    FRAME.assign(day=DAYS.dt.strftime("%d%m%Y")).to_csv("a.csv")
    command = f"report a.csv {COLUMNS} --by day --date-format"
    assert record(f"{command} %d%m%Y") == expected(by="day")
    assert "does not fit" in refusal(f"{command} %m%d%Y")


@pytest.mark.parametrize("gap", ["-", "?", "#N/A", "unknown"])
def test_a_word_among_numbers_is_a_gap(gap, record):
    FRAME.assign(amount=FRAME["amount"].astype(object).mask(FRAME.index < 12, gap)).to_csv("a.csv")
    warning = "--by 'amount' contains numbers, so 'unknown' is read as missing." * (
        gap == "unknown"
    )
    right = expected(FRAME.assign(amount=FRAME["amount"].mask(FRAME.index < 12)), by="amount")
    assert record(f"report a.csv {COLUMNS} --by amount", warning) == right


@pytest.mark.parametrize(
    "values",
    [
        ["3.1", "3.10"],
        ["3.9", "3.10"],
        [f"1.{minor}" for minor in range(25)],
        ["007", "7"],
        ["3G", "4G"],
        ["1E2", "10E1"],
        [*map(str, range(401, 425)), "V45"],
        ["1st", "2nd"],
        ["6 months", "12 months"],
        ["1", "2+"],
        ["+", "-"],
        ["a", "A"],
        ["1234567890123456001", "1234567890123456002"],
    ],
    ids=lambda values: values[1],
)
def test_text_that_looks_like_numbers_stays_apart(values, record):
    FRAME.assign(part=values * (400 // len(values))).to_csv("a.csv")
    result = sizes(record(f"report a.csv {COLUMNS} --by part"))
    assert result == dict.fromkeys(values, 400 // len(values))


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_spaces_and_accents_make_no_other_name(ending, record):
    places = ["Zürich", "Zürich ", " Zu\u0308rich", "St Gallen", "St\xa0Gallen"] * 80
    truth = FRAME["truth"].mask(FRAME.index % 2 == 0, FRAME["truth"] + " ")
    getattr(FRAME.assign(place=places, truth=truth), f"to_{ending}")(f"a.{ending}")
    result = record(f"report a.{ending} {COLUMNS} --by place")
    assert sizes(result) == {"Zürich": 240, "St Gallen": 160}
    assert result["metrics"] == expected()["metrics"]


def test_a_rare_spelling_of_the_truth_is_corrected_with_a_warning_but_not_the_model_s(record):
    input_warning = FRAME["truth"].tolist().index("payé")
    FRAME.assign(truth=FRAME["truth"].mask(FRAME.index == input_warning, "Payé.")).to_csv("a.csv")
    warning = "In --true 'truth', 'Payé.' is read as 'payé'."
    assert record(f"report a.csv {COLUMNS}", warning) == expected()
    listed = record("report a.csv --true truth --pred guess --classes payé Payé. défaut")
    assert len(listed["classes"]) == 3
    FRAME.assign(guess=FRAME["truth"].mask(FRAME.index == input_warning, "Payé.")).to_csv("a.csv")
    assert record("report a.csv --true truth --pred guess")["metrics"]["n_correct"]["value"] == 399


def test_na_among_labels_that_are_numbers_is_a_gap(record, refusal):
    pd.DataFrame({"y": pd.Series(Y * 1).mask(FRAME.index < 5), "guess": (P > 0.5) * 1}).to_csv(
        "a.csv", na_rep="NA"
    )
    assert "--missing drop" in refusal("report a.csv --true y --pred guess")
    result = record("report a.csv --true y --pred guess --missing drop")
    assert result["metrics"] == Report(Y[5:] * 1, (P[5:] > 0.5) * 1).to_dict()["metrics"]


@pytest.mark.parametrize("written", ["{:.5E}".format, float])
def test_ids_that_were_rounded_are_refused(written, refusal):
    FRAME.assign(client=(1234567890123456000 + FRAME["client"]).map(written)).to_csv("a.csv")
    assert "was rounded" in refusal(f"report a.csv {COLUMNS} --groups client")


def test_one_whole_number_does_not_turn_fractions_into_thousands(record):
    frame = FRAME.assign(w=pd.Series(13 + P).round(3).mask(FRAME.index == 0, 20))
    frame.assign(w=frame["w"].map("{:.3f}".format).replace("20.000", "20")).to_csv("a.csv")
    assert record(f"report a.csv {COLUMNS} --by w") == expected(frame, by="w")


def test_the_dashes_of_accounts_are_zeros(record):
    FRAME.assign(w=[" $-   ", "1.502,-", " $3,50 ", "7"] * 100).to_csv("a.csv", sep=";")
    right = expected(FRAME.assign(w=[0, 1502, 3.5, 7] * 100), sample_weight="w")
    assert record(f"report a.csv {COLUMNS} --weight w") == right


def test_numbered_weeks_are_not_months(record):
    mondays = DAYS - pd.to_timedelta(DAYS.dt.weekday, "D")
    FRAME.assign(week=DAYS.dt.strftime("%G%V")).to_csv("a.csv")
    right = expected(FRAME.assign(week=mondays), by="week")
    assert record(f"report a.csv {COLUMNS} --by week") == right


def test_a_date_format_leaves_other_numbers_alone(record):
    salaries = FRAME.assign(salary=38_000 + 30 * FRAME.index)
    salaries.assign(day=DAYS.dt.strftime("%d%m%Y")).to_csv("a.csv")
    result = record(f"report a.csv {COLUMNS} --by salary day --date-format %d%m%Y")
    assert result == expected(salaries, by=["salary", "day"])
    salaries.assign(day=SERIAL).to_csv("a.csv")
    result = record(f"report a.csv {COLUMNS} --by day amount --features salary --date-format excel")
    assert result == expected(salaries, by=["day", "amount"], features="salary")


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (DAYS.dt.strftime("%d-%b-%Y").str.replace("Mar", "Mär"), "several forms"),
        (
            DAYS.dt.strftime("%Y-%m-%d").mask(DAYS.dt.month == 3, SERIAL.astype(str)),
            "several forms",
        ),
        (SERIAL - 25_569, "which accviz cannot read as dates"),  # as R counts days
    ],
)
def test_dates_that_are_not_all_read_are_refused(dates, message, refusal):
    FRAME.assign(date=dates).to_csv("a.csv")
    assert message in refusal(f"report a.csv {COLUMNS} --by date")


@pytest.mark.parametrize("gap", ["NA", "NULL", "\\N"])
def test_a_gap_among_named_groups_is_no_group(gap, record, refusal):
    FRAME.assign(client=("c" + FRAME["client"].astype(str)).mask(FRAME.index < 8, gap)).to_csv(
        "a.csv"
    )
    command = f"report a.csv {COLUMNS} --groups client"
    assert "--groups is missing" in refusal(command)
    assert record(f"{command} --missing drop")["n_groups"] == 98
    FRAME.assign(country=["NA", "FR"] * 200).to_csv("a.csv")
    assert record(f"report a.csv {COLUMNS} --groups country")["n_groups"] == 2


def test_nothing_that_is_corrected_or_dropped_flatters_the_model(run, tmp_path):
    gate = "report a.csv --true y --pred guess --missing drop --require 'accuracy >= 0.9'"
    for rows in ("Cat,Cat\nDog,dog\n" * 60 + "dog,Dog\n", "1,1\n0,0\n1,None\n" * 40):
        (tmp_path / "a.csv").write_text("y,guess\n" + rows)
        assert run(gate)[0] == 1
