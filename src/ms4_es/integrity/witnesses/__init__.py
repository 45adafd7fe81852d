"""Outside witnesses: timestamp authorities and cosigning witnesses, asking them, being one, and what they show."""
