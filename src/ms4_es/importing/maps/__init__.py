"""Another system's export: its map, its tickets, and how it compares with the ledger."""
