"""The log against its own hashes."""
