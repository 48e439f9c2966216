"""Pick out the rows behind a number."""
