"""Get predictions and scores from scikit-learn estimators, fitted or cross-validated."""
