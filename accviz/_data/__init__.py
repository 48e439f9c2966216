"""What every layer shares: the checked input, and the sums that it is counted into."""
