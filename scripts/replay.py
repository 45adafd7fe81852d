#!/usr/bin/env python3
"""Replays a ledger or an export from its entries alone. It takes the same arguments as `ms4 replay`."""

import sys

from ms4_es.cli.main import main

if __name__ == "__main__":
    main(["replay", *sys.argv[1:]])
