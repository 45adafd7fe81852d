"""The aggregates of a cashier's desk: each receipt, and a town's deposits."""
