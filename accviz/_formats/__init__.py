"""The formats that users save. Each has a version, and a released version never changes."""
