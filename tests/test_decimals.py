"""A picked threshold is the shortest decimal that gives the intended counts."""

import numpy as np
import pytest

from accviz._decimals import shorter_decimals, shortest_decimal

FLOAT64 = np.dtype(float)


def by_brute_force(low, high, near):
    """Try every decimal near the range, the shortest first, comparing as NumPy does."""
    for places in range(1, 18):
        scale = 10**places
        margin = int(float(np.spacing(high)) * scale) + 2
        whole = range(int(float(low) * scale) - margin, int(float(high) * scale) + margin)
        pair = np.array([low, high])
        fitting = [i / scale for i in whole if (pair >= i / scale).tolist() == [False, True]]
        if fitting:
            return min(fitting, key=lambda value: abs(value - near))
    raise AssertionError


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
def test_the_shortest_and_then_the_nearest_decimal_wins(dtype):
    rng = np.random.default_rng(0)
    for _ in range(300):
        low = dtype(round(rng.uniform(0.05, 0.8), rng.choice([2, 3, 12])))
        high = max(dtype(low + 10 ** rng.uniform(-9, -1)), np.nextafter(low, dtype(1)))
        near = rng.choice([0.0, 0.5, 1.0])
        shortest = shortest_decimal(float(low), float(high), near, np.dtype(dtype))
        assert shortest == by_brute_force(low, high, near), (low, high, near)


@pytest.mark.parametrize(
    ("above", "at_most", "near", "expected"),
    [
        (-np.inf, np.inf, 0.5, 0),
        (-np.inf, 0.3, 0.5, 0),
        (-np.inf, -0.3, 0, -1),
        (0.97, np.inf, 0.5, 1),
        (1e-30, np.inf, 0.5, 1),
        (1, np.inf, 0.5, 2),
        (95, 250, 0, 100),
        (-0.47, -0.31, 0, -0.4),
        (0, 1.2345e-30, 0.5, 1e-30),
        (0, 1.2345e-30, 0, 1e-30),
        (1.23e300, 3.21e300, 0, 2e300),
        (1.7e308, np.inf, 0, 1.71e308),
    ],
)
def test_open_huge_and_tiny_ranges(above, at_most, near, expected):
    assert shortest_decimal(above, at_most, near, FLOAT64) == expected


def test_shorter_decimals_have_fewer_digits_and_lie_on_both_sides():
    digits = shorter_decimals(0.04433)
    assert [digits[decimal] for decimal in (0, 0.04, 0.1, 0.044, 0.0444)] == [0, 1, 1, 2, 3]
    assert max(digits.values()) == 3
    assert shorter_decimals(-0.04433) == {-decimal: n for decimal, n in digits.items()}
    assert shorter_decimals(1250.0)[1200] == 2
    assert max(shorter_decimals(1.75e308)) == 1.7e308
    assert shorter_decimals(0.3) == shorter_decimals(0.0) == shorter_decimals(np.inf) == {}
