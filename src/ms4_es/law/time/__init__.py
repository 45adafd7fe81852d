"""Periods, deadlines and the grid on which daily fines are counted."""
