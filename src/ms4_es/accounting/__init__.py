"""A town's books: its receipts, its closes, and their agreement with the bank."""
