"""Decide what an input's shape means, and convert it to one row for each case."""
