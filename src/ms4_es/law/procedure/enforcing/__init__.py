"""From a discharge to its citation and its end: notice, service, the time to correct, and the town's powers."""
