"""The mixed model, on donor-level sums."""
