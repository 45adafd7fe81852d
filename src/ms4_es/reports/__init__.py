"""Keeps the projections, and answers reports and replays from them."""
