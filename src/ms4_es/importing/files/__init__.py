"""Reads a table or JSON, however it was saved, into rows by name."""
