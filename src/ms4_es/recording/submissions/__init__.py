"""Reads what was submitted into filings, each with its case, its town and its event."""
