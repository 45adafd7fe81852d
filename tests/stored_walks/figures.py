"""The amounts and dates of a ledger's cases, read through the public API alone.

Version 2.0.0 stored the walks in this folder (`tests/law/walks.py` with seed 1, and one that version 1 had stored), and
`figures.json.xz` has what this function gave under that version. Neither is ever written again.
"""

DAYS = ["2024-04-15", "2024-07-01T13:30", "2024-10-20", "2025-01-10", "2025-12-31"]


def figures(ledger):
    """A set of lines, one for each figure."""
    lines = set()
    for case in {entry["case"] for entry in ledger.entries()} - {None}:
        for day in DAYS:
            statement, where = ledger.statement(case, as_of=day).to_dict(), f"{case} {day}"
            lines |= {f"{where} {name} {amount}" for name, amount in statement["money"].items()}
            for party in statement["parties"]:
                lines |= {f"{where} party {party['id']} {name} {amount}" for name, amount in party["money"].items()}
            for violation in statement["violations"]:
                lines.add(f"{where} violation {violation['id']} continuing {violation['continuing']}")
            for deadline in statement["deadlines"]:
                lines.add(
                    f"{where} {deadline['rule']} {deadline['subject']} {deadline['not_before']} {deadline['due']}"
                )
    return lines
