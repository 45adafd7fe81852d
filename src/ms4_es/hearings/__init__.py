"""A hearing: where it stands, and rival versions of the facts, which it reads, prices and adopts."""
