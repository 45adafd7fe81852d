"""Turns what people submit into checked entries, and stores them."""
