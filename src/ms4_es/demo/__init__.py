"""A ledger of made-up cases, to try the product on."""
