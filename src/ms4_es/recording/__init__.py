"""The write path for facts. `pipeline.record` reads from top to bottom, and calls the rest."""
