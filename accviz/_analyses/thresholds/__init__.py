"""Choose thresholds: the default, a goal's, and the slider's stops."""
