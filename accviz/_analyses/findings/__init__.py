"""Only the old home of `Finding`. The findings are in `accviz._findings`."""
