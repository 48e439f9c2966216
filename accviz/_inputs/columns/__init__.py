"""Read the optional columns that stand beside the truth and the predictions."""
