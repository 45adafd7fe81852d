"""The audit tests, a module for each subject."""
