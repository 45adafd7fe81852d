"""The `ms4` command line: parse, call, render."""
