"""Lets `python -m ms4_es` stand in for `ms4`."""

from ms4_es.cli.main import main

main()
