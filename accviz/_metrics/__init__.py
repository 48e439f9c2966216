"""The metrics: `table.py` declares them, and the other modules hold their formulas."""
