"""The hearing packet, and its check."""
