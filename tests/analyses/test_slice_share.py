"""The share of the low-confidence slice, and what is said of the slice."""

import copy
import pickle
import re

import numpy as np
import pytest

from accviz import InputError, Report
from accviz._panels import low_confidence
from tests import kinds

Y, SCORES = kinds.binary_rows()


def slice_sentence(report):
    return next(line[2:] for line in str(report).splitlines() if "least confident" in line)


def test_the_share_is_the_default_everywhere_and_is_saved():
    report = Report(Y, y_score=SCORES)
    assert report.low_confidence_share == 0.05
    report.low_confidence_share = 0.2
    for version in (report, copy.deepcopy(report), pickle.loads(pickle.dumps(report))):
        assert version.low_confidence_share == version.to_dict()["low_confidence_share"] == 0.2
        assert version.low_confidence().n == version.to_dict()["low_confidence"]["n"] == 600
        assert len(version.rows(slice="low_confidence")) == 600
        assert "the 600 least confident rows" in version.to_markdown()
    assert (
        report.low_confidence(0.01).n == len(report.rows(slice="low_confidence", share=0.01)) == 30
    )


def test_a_report_that_changes_kind_keeps_the_share():
    report = kinds.KINDS["3 classes"]()
    report.low_confidence_share = 0.1
    one_class = report.one_vs_rest(report.to_dict()["classes"][0])
    one_class.threshold = 0.4
    assert one_class.low_confidence_share == 0.1


@pytest.mark.parametrize("share", [0, 10, -0.1, None, "5%", float("nan")])
def test_what_is_no_share_is_refused_and_changes_nothing(share):
    report = Report(Y, y_score=SCORES)
    with pytest.raises(InputError, match="low_confidence_share"):
        report.low_confidence_share = share
    assert report.low_confidence_share == 0.05


def test_a_share_needs_scores():
    with pytest.raises(InputError, match=r"low_confidence_share.*y_score"):
        Report(Y, SCORES > 0.5).low_confidence_share = 0.1


def test_the_sentence_counts_the_errors_that_a_checker_would_see():
    is_wrong = (SCORES >= 0.5) != Y
    inside, outside = np.split(np.argsort(np.abs(SCORES - 0.5)), [150])
    n_errors = is_wrong[inside].sum()
    assert slice_sentence(Report(Y, y_score=SCORES)) == (
        f"Checking the 150 least confident rows would find {n_errors} errors "
        f"({n_errors / is_wrong.sum():.0%} of all). "
        f"Those rows are right {1 - n_errors / 150:.0%} of the time. "
        f"The other 95% are right {1 - is_wrong[outside].mean():.0%} of the time."
    )


@pytest.mark.parametrize(("n_unsure", "is_compared"), [(2, False), (9, False), (30, True)])
def test_only_enough_rows_are_set_against_their_scores(n_unsure, is_compared):
    scores = np.r_[np.linspace(0.51, 0.52, n_unsure), np.linspace(0.9, 0.99, 19 * n_unsure)]
    y = np.r_[np.ones(len(scores) - 1), 0]
    assert (
        "fewer than their scores predict" in slice_sentence(Report(y, y_score=scores))
    ) == is_compared
    assert "about as" not in slice_sentence(Report(y, y_score=scores))


def test_a_slice_is_called_no_better_than_chance_where_it_is_not():
    def is_called_so(seed, is_informative):
        random = np.random.default_rng(seed)
        scores = random.random(2000)
        chances = scores if is_informative else np.where(scores > 0.5, 0.8, 0.2)
        return "picked at random" in slice_sentence(
            Report(random.random(2000) < chances, y_score=scores)
        )

    assert sum(is_called_so(seed, False) for seed in range(40)) >= 36
    assert not any(is_called_so(seed, True) for seed in range(20))


def test_a_slice_of_every_row_says_that_ties_made_it():
    words = slice_sentence(Report([0, 1] * 50, y_score=[0.4] * 100))
    assert words.endswith("No other rows are left. Tied scores make the slice larger than 5%.")
    assert "Tied" not in slice_sentence(Report([0, 0, 1], y_score=[0.1, 0.55, 0.9]))


def test_a_slice_of_one_row_does_not_give_its_weight_away():
    weights = np.random.default_rng(0).uniform(1, 9, len(Y))
    report = Report(Y, y_score=SCORES, sample_weight=weights)
    report.low_confidence_share = 1e-6
    sizes = low_confidence.typed_slice(report._view._at_all_stops()).size.texts
    assert all(re.fullmatch(r"<?0\.0\d%", size) for size in sizes)


@pytest.mark.parametrize("seed", range(12))
def test_sizes_read_alike_only_for_the_same_rows_and_add_up_with_the_rest(seed):
    random = np.random.default_rng(seed)
    n_rows = int(random.choice([20, 150, 1000]))
    scores = random.random(n_rows).round(int(random.integers(1, 4)))
    weights = random.lognormal(size=n_rows) if seed % 3 == 0 else None
    report = Report(random.random(n_rows) < scores, y_score=scores, sample_weight=weights)
    report.low_confidence_share = float(random.choice([0.003, 0.025, 0.048, 0.07, 0.101, 0.5]))
    sweep = report._view._at_all_stops()
    slices = [*low_confidence.section(sweep).block.slices, low_confidence.typed_slice(sweep)]
    for stop in range(0, len(sweep), 7):
        sizes = [option.size.texts[stop] for option in slices]
        rows = [sweep.unsure[option.share].rows[stop] for option in slices]
        assert len(set(sizes)) == len(set(rows)) == len(set(zip(sizes, rows, strict=True)))
        for option, size in zip(slices, sizes, strict=True):
            shown, rest = (re.sub("[<>%]", "", x) for x in (size, option.rest_size.texts[stop]))
            assert float(shown) == pytest.approx(100 * sweep.unsure[option.share].held[stop], abs=1)
            if rest and ">" not in size:
                assert float(shown) + float(rest) == pytest.approx(100)
