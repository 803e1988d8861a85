"""What each ranking signal is worth, and whether unrelated questions find nothing."""
