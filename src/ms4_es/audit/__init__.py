"""What an auditor asks: the audit tests, and what later entries restated."""
