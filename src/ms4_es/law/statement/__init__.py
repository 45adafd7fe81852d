"""What the ledger says of a case, with its working in words."""
