"""Double entry: the stream of postings and the receipts, as a journal. Like the law, it knows no clock or storage."""
