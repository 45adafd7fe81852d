"""Facts, a rule pack and a time give a `Statement`. Knows no clock, no storage and no town by name."""
