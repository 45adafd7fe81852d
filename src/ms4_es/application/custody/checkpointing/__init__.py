"""Taking checkpoints, when asked or on a schedule."""
