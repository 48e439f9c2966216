"""Break the results down by the columns of `by`, and test subgroups and periods."""
