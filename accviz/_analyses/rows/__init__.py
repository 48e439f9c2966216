"""Select the rows behind a number: on request, or as the examples that a saved file carries."""
