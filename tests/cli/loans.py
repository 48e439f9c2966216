"""The table that these tests save in many ways, and the library's result for it."""

import numpy as np
import pandas as pd

from accviz import Report
from tests import kinds

Y, P = kinds.binary_rows(400)
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "truth": np.where(Y, "défaut", "payé"),
        "risk": P.round(6),
        "old": RNG.random(400).round(6),
        "guess": np.where(P > 0.4, "défaut", "payé"),
        "amount": RNG.lognormal(7, 1, 400).round(2),
        "country": RNG.choice(["NA", "FR", "007"], 400),
        "client": np.arange(400) // 4,
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(366, size=400), "D"),
    }
)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
COLUMNS = "--true truth --score risk --pos-label défaut"
OPTIONS = {"y_true": "truth", "y_score": "risk", "pos_label": "défaut"}


def expected(frame=FRAME, **options):
    return Report.from_frame(frame, **OPTIONS | options).to_dict()
