"""Who may do what: accounts, roles, reductions, proposals, and the one way into the log."""
