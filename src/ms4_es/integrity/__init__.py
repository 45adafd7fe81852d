"""Keeping and proving the history: verification, checkpoints and copies."""
