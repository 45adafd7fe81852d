"""Files out: reports, notices and hearing packets."""
