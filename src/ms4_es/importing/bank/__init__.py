"""A bank's statement, as banks export it."""
