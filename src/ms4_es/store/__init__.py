"""The append-only log on `eventsourcing`, its Merkle tree, and the tables beside it. Knows no law."""
