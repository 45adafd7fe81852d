"""A town's law as data: its packs and its calendar."""
