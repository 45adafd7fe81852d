"""Rival versions of a case's facts: reading them, pricing them, and adopting one."""
