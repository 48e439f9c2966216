"""The rows that the notebooks under test judge. Their kernels import this too."""

import numpy as np
import pandas as pd

ROWS = 2000
_random = np.random.default_rng(0)
y = (_random.random(ROWS) < 0.3).astype(int)
features = pd.DataFrame(
    {
        "plan": _random.choice(["basic", "plus", "pro", "team"], ROWS),
        "note": [f"private-note-{row}" for row in range(ROWS)],
    },
    index=[f"private-key-{row}" for row in range(ROWS)],
)
# The model knows nothing about the basic plan, which makes that a weak segment.
_signal = np.where(features["plan"] == "basic", 0, 4 * y - 2)
p = 1 / (1 + np.exp(-_signal - _random.normal(0, 1.5, ROWS)))
y3 = _random.integers(3, size=ROWS)
p3 = np.exp(1.5 * np.eye(3)[y3] + _random.normal(size=(ROWS, 3)))
p3 /= p3.sum(axis=1, keepdims=True)
