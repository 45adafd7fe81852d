"""A module for each procedure of an ordinance, with its deadlines and the rules that give its findings."""
