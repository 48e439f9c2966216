"""Decide what an input's shape means, and bring it to one row a case."""
