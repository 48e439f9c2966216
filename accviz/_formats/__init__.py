"""What users save. Each format has a version, and never changes in place."""
