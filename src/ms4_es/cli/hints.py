"""What the command line adds to an error: the command or option that fixes it, by the error's code."""

import shlex
from collections.abc import Iterator

from ms4_es.domain.catalog import not_typed_in
from ms4_es.errors import LedgerError, Problem, Refused

_ANYWAY = "run this again with --anyway REASON"
_HINTS = {
    "unlawful": f"If it did happen, {_ANYWAY}.",
    "likely_repeat": f"If it is another one, {_ANYWAY}. If a stored entry is wrong, fix that with `ms4 correct`.",
    "undeposited": f"`ms4 report undeposited` lists it. To close without it, {_ANYWAY}.",
    "clock_ahead": "For instance: ms4 record NoteAdded CASE --note TEXT --anyway REASON",
    "no_account": "Set MS4_TOKEN to your account's token. `ms4 user token NAME --with-password` prints a new one.",
    "no_accounts": "`ms4 user add` adds one.",
    "is_export": "`ms4 restore` makes one.",
    "unknown_account": "`ms4 user list` lists the accounts.",
    "unknown_case": "`ms4 report cases` lists the cases.",
    "unknown_entry": "`ms4 show CASE` lists a case's entries.",
    "unknown_proposal": "`ms4 report approvals` lists the proposals.",
    "unknown_receipt": "`ms4 report receipt-book` lists the receipts.",
    "assumed_letterhead": "`ms4 record LetterheadSet --help` shows how.",
    "no_ledger": "`ms4 setup` starts one, and `ms4 demo` makes one with made-up cases.",
    "needs_new_key": "To do that, run `ms4 checkpoint --new-key` with a new --out.",
    "confidential_missing": "To do that, add --without-confidential.",
    "key_not_private": "Run `chmod 600` on it.",
    "repairable": "Run `ms4 repair`.",
    "not_yet_known": "Give a later --known-at.",
    "unreadable_entry": "Run `ms4 verify`.",
    "before_rules": "`ms4 rules show TOWN` prints a pack. Amend it, and run `ms4 rules adopt FILE --effective DATE`.",
}
_OWN_COMMANDS = {
    "BooksClosed": "ms4 close",
    "BankReconciled": "ms4 reconcile --record",
    "AccountChanged": "ms4 user",
    **dict.fromkeys(("ControlsAdopted", "ControlsEnded"), "ms4 controls"),
    **dict.fromkeys(("ProposalMade", "ProposalContinued"), "ms4 record"),
    "ProposalApproved": "ms4 approve",
    "ProposalRejected": "ms4 reject",
    "FaultReviewed": "ms4 review-fault",
    "ClockCorrected": "ms4 correct-clock",
    "ContentPurged": "ms4 purge",
    "LedgerCreated": "ms4 init",
    "RulesAdopted": "ms4 rules adopt",
    "EvidenceAttached": "ms4 attach",
    "LinkRevoked": "ms4 link --revoke",
    "SubmissionRefused": "ms4 submission refuse",
    "WithholdingMarked": "ms4 withhold",
    **dict.fromkeys(("ExhibitReleased", "TextReleased"), "ms4 release"),
    **dict.fromkeys(("DetailsFound", "OmissionFound", "ReadingTaken"), "ms4 adopt-version"),
}
_STOPS = ("unlawful", "likely_repeat", "undeposited")
_OPTIONS = ("dates", "sheet", "map", "exported", "approved_by")
MOST_PROBLEMS = 1000


def describe_error(error: LedgerError) -> str:
    if isinstance(error, Refused):
        lines = [*map(str, error.problems[:MOST_PROBLEMS])]
        if more := len(error.problems) - len(lines):
            lines.append(f"and {more:,} more")
        message = "\n  ".join([f"{len(error.problems):,} problems:", *lines]) if len(lines) > 1 else str(error)
        hints = [*map(_hint_for, error.problems[:MOST_PROBLEMS])]
    else:
        message = f"stopped, and nothing was stored.\n{error}" if error.code in _STOPS else str(error)
        hints = [*_corrections(error), _HINTS.get(error.code)]
    return "\n".join([message, *filter(None, dict.fromkeys(hints))])


def _corrections(error: LedgerError) -> Iterator[str]:
    """For each edited row of an import, the command that would make the same edit to its stored entry."""
    for row in getattr(error, "lookalikes", ())[:MOST_PROBLEMS]:
        if changes := " ".join(shlex.quote(f"{edit.field}={edit.given or ''}") for edit in row.edits):
            yield f"If {row.where} corrects entry {row.like}, run `ms4 correct {row.like} {changes}` with --reason."


def _hint_for(problem: Problem) -> str | None:
    if problem.field in _OPTIONS and not (problem.field == "approved_by" and problem.where):
        return f"The option is --{problem.field.replace('_', '-')}."
    return _HINTS.get(problem.code) or own_command(problem.message)


def own_command(message: str) -> str | None:
    """For a type of entry that can't be typed in as a fact, the command that makes it."""
    return next((f"Use `{command}`." for name, command in _OWN_COMMANDS.items() if message == not_typed_in(name)), None)
