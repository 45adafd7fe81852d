"""An import's result as text for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ms4_es.cli.output import describe_pending, wrapped
from ms4_es.cli.text.statement_text import finding_lines
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import brief, counted, listed, quoted
from ms4_es.importing.import_file import Imported
from ms4_es.importing.maps.reconciling import ABSENT, Reconciliation
from ms4_es.recording.outcome import CaseFinding, Lookalike, Skipped

Lines = Iterator[str]
_FEW = 20  # cases, and findings that are not unlawful acts
_MANY = 200  # unlawful acts, and skipped rows


def report(result: Imported) -> Lines:
    facts = counted(result.recorded, "fact") + (f" in {counted(len(result.cases), 'case')}" if result.cases else "")
    known = f" Already in the ledger: {result.duplicates:,}." if result.duplicates else ""
    if result.dry_run:
        verb = "propose, for a second person's approval," if result.needs_approval else "record"
        yield f"Dry run: nothing was stored. It would {verb} {facts}.{known}"
        yield from _preview(result)
    elif result.pending:
        yield describe_pending(result.pending)
    else:
        yield f"Recorded {facts}.{known} The last entry is {result.head}."
    yield from _findings(result.findings)
    yield from _lookalikes(result.lookalikes)
    if result.reconciliation:
        yield from _reconciliation(result.reconciliation)
    elif result.skipped:
        yield from _skipped(result.skipped)


def _rest(count: int, shown: int) -> Lines:
    if count > shown:
        yield f"  and {count - shown:,} more, which --json lists"


def _preview(result: Imported) -> Lines:
    if result.totals:
        yield from ("", "Money by column")
    for money in result.totals:
        facts = f"{counted(money.facts, 'fact')}, the largest {dollars(money.largest)}"
        yield f"  {dollars(money.total):>15}  {money.column}, as {money.type} ({facts})"
    for title, counts, most in (("By type", result.types, len(result.types)), ("By case", result.cases, _FEW)):
        if counts:
            yield from ("", title, *(f"  {count:>7,}  {name}" for name, count in [*counts.items()][:most]))
            yield from _rest(len(counts), most)
    if result.facts:
        yield from ("", "Facts")
    for number, fact in enumerate(result.facts, result.head + 1):
        values = (
            f"{name}: {', '.join(value) if isinstance(value, tuple) else value}"
            for name, value in fact.items()
            if name not in ("type", "case", "at", "id")
        )
        what = " ".join(filter(None, (fact["at"], fact["case"], fact["type"])))
        yield wrapped("; ".join([what, *values]), 11, f"  {number:>7}")


def _findings(findings: Sequence[CaseFinding]) -> Lines:
    if not findings:
        return
    yield from ("", "Findings")
    unlawful = [finding for finding in findings if finding.finding.level == "unlawful"]
    others = [finding for finding in findings if finding.finding.level != "unlawful"]
    shown = unlawful[:_MANY] + (others if len(others) <= _FEW else [])
    for case in dict.fromkeys(finding.case for finding in shown):
        yield f"Case {case}"
        yield from finding_lines(finding.finding for finding in shown if finding.case == case)
    if len(shown) < len(findings):
        yield "In all (--json lists each one)"
        counts = Counter((finding.finding.code, finding.finding.level) for finding in findings)
        yield from (f"  {count:>7,}  {code} ({level})" for (code, level), count in counts.most_common())


def _lookalikes(found: Sequence[Lookalike]) -> Lines:
    if found:
        yield from ("", "Likely repeats, let in for the reason that you gave")
        yield from (f"  {lookalike.where}: {lookalike.reason}" for lookalike in found[:_MANY])
        yield from _rest(len(found), _MANY)


def _skipped(rows: Sequence[Skipped]) -> Lines:
    yield from ("", "Rows with money that were skipped, as already recorded")
    for row in rows[:_MANY]:
        yield f"  {row.where}: {row.type} of {dollars(cents(row.amount))} in case {row.case} (id {row.id})"
    yield from _rest(len(rows), _MANY)
    yield "If one really happened a second time, give its row a new value in an `id` column, and import again."


def _reconciliation(result: Reconciliation) -> Lines:
    yield from ("", f"Reconciliation: {counted(result.rows, 'row')}, {counted(result.tickets, 'ticket')}")
    for repeat in result.repeats:
        how = f", BUT DIFFERS in {listed(repeat.differs)}; this row was not used" if repeat.differs else ""
        yield f"  {repeat.where}: ticket {repeat.ticket} repeats {repeat.first}{how}"
    for change in result.changes:
        yield f"  {change.where}: {change.description}"
    for value in result.unmatched[:_FEW]:
        yield f"  {value.column} is {quoted(value.value)} in {counted(value.rows, 'row')}, which no `equals` names"
    yield from _rest(len(result.unmatched), _FEW)
    for difference in result.differences:
        if difference.where != ABSENT:
            theirs = "gives no balance" if difference.theirs is None else f"says {dollars(difference.theirs)}"
            gap = f"{dollars(abs(difference.difference))} {'more' if difference.difference > 0 else 'less'} here"
            owes = f"case {difference.case} owes {dollars(difference.ours)} here"
            yield f"  {difference.where}: {owes}, and the source {theirs} ({gap})"
    for gone in sorted(result.absent, key=lambda absence: not absence.ours)[:_MANY]:
        yield f"  ticket {gone.ticket} is absent from the source; case {gone.case} owes {dollars(gone.ours)} here"
    yield from _rest(len(result.absent), _MANY)
    yield from _summary(result)


def _summary(result: Reconciliation) -> Lines:
    differing = sum(bool(repeat.differs) for repeat in result.repeats)
    yield f"Repeated rows, which add nothing: {len(result.repeats):,}, of which {differing:,} with other values."
    if result.changes:
        unrecorded = sum(change.recorded is None for change in result.changes)
        yield f"Values that changed: {len(result.changes):,}, of which {unrecorded:,} not recorded."
    if result.absent:
        yield f"Tickets that are here, and absent from the source: {len(result.absent):,}."
    ours = f"Due here{f' as of {brief(result.as_of)}' if result.as_of else ''}: {dollars(result.ours)}."
    if result.theirs is None:
        yield f"{ours} The map names no balance column to compare."
        return
    yield f"{ours} Due in the source: {dollars(result.theirs)}."
    if result.differences:
        yield f"Cases that differ: {len(result.differences):,}. No entry was made to close a gap."
    else:
        yield "Every balance agrees." if result.absent else "Every case agrees."
