"""Workbooks of each format. A cell is read as what it shows."""
