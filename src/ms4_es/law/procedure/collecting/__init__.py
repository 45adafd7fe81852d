"""What may be charged, when it must be paid, and how the town may collect it."""
