"""The parts that sum a report up: heading, verdict, headline figures, folds and methods."""
