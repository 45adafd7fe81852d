"""The built-in projections. The ledger finds them through the `ms4_es.projections` entry points."""
