"""Draw blocks: as text, as HTML with or without its script, and as a matplotlib figure."""
