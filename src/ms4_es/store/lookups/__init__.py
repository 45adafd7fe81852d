"""Entries that are found through an index, without reading the log."""
