"""A module for each procedure of an ordinance."""
