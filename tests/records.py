"""Compare today's record with one that an earlier release wrote."""

import re

import pytest

LIMIT = re.compile(r"(.*)/(low|high)")


def flat(value, path=""):
    """Return each leaf of plain data under its path."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, item in items for k, v in flat(item, f"{path}/{key}").items()}


def assert_same_numbers(record, stored, has_widened=False):
    """Assert that every number is as it was, but for the limits that have moved since.

    Those of a binary ROC AUC may only have widened, and those of a mean over classes must hold the
    value. `has_widened` is for a report that is cross-validated, or at a threshold that was tuned,
    in which any interval may have.
    """
    now, kept = flat(record), {}
    for path, then in flat(stored).items():
        # Later releases may reword sentences, and add intervals where there were none.
        if then is None or path.startswith(("/verdict", "/findings")):
            continue
        owner, side = match.groups() if (match := LIMIT.fullmatch(path)) else ("", "")
        is_roc_auc = side and "roc_auc" in (owner.split("/")[-1], now.get(f"{owner}/metric"))
        if side and (is_roc_auc or has_widened):
            is_mean = is_roc_auc and record.get("task", "binary") != "binary"
            inner = now[f"{owner}/value"] if is_mean else then
            assert (now[path] - inner) * (1 if side == "high" else -1) >= -1e-9, path
        else:
            kept[path] = then
    assert {path: now[path] for path in kept} == pytest.approx(kept)
