"""A statement as text for a terminal."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ms4_es.cli.output import wrapped
from ms4_es.domain.catalog import title_of
from ms4_es.domain.money import dollars
from ms4_es.domain.wording import brief, counted, plain, sentence, spoken
from ms4_es.law.procedure.collecting.standing import STANDINGS
from ms4_es.law.statement.model import Deadline, Explanation, Finding, Line, Statement
from ms4_es.law.statement.party_names import with_names

Lines = Iterator[str]
_PENDING = ("missed", "open", "stayed", "waiting")
_MEANINGS = {
    "claimed": "it can still be contested",
    "contested": "an appeal is undecided",
    "established": "it can no longer be contested, or a decision fixed it",
    "secured": "a judgment or a lien stands for it",
    "barred": "the town let a time limit pass",
}


def _named(statement: Statement) -> Statement:
    """With the parties' names in its titles. The heading and the timeline give their numbers."""

    def titled(lines: Iterable[Line]) -> tuple[Line, ...]:
        return tuple(replace(line, title=with_names(line.title, statement)) for line in lines)

    return replace(
        statement,
        lines=titled(statement.lines),
        lines_as_found=titled(statement.lines_as_found),
        standing_lines=tuple(replace(one, title=with_names(one.title, statement)) for one in statement.standing_lines),
        deadlines=tuple(replace(one, subject=with_names(one.subject, statement)) for one in statement.deadlines),
    )


def heading(statement: Statement) -> Lines:
    yield f"Case {statement.case}, {statement.town_name}: {statement.status}"
    yield wrapped(statement.premises, 14, "  Premises")
    kind = f" ({statement.respondent_kind})" if statement.respondent_kind else ""
    yield wrapped((statement.respondent or "not yet identified") + kind, 14, "  Respondent")
    for party in statement.parties if len(statement.parties) > 1 else ():
        released = f", released {brief(party.released)}" if party.released else ""
        owes = f"{party.name or 'not yet identified'} ({party.role}{released}): {dollars(party.money.balance)}"
        yield wrapped(owes, 14, f"  Party {party.id}")
    if (
        len(statement.parties) > 1
        and sum(party.money.balance for party in statement.parties) != statement.money.balance
    ):
        yield wrapped("A joint bill is in the balance of each party that owes it, and once in the case's.", 14)
    if statement.owner:
        yield wrapped(statement.owner, 14, "  Owner")
    yield wrapped(f"{spoken(statement.as_of)}, on what was known at entry {statement.known_at}", 14, "  As of")


def owed(statement: Statement) -> str:
    balance = statement.money.balance
    text = f"Credit: {dollars(-balance)}" if balance < 0 else f"Owed: {dollars(balance)}"
    if statement.unpaid and statement.credit:
        text = f"Owed: {dollars(statement.unpaid)}, with a credit of {dollars(statement.credit)} in another account"
    text += f" ({dollars(statement.money.written_off)} written off)" if statement.money.written_off else ""
    running = [violation.accruing for violation in statement.violations if violation.accruing]
    return f"{text}, and rising by {dollars(sum(running[1:], running[0]))} each period" if running else text


def _money_line(line: Line) -> str:
    amount = -line.amount if line.account == "paid" else line.amount
    if line.account == "written_off":  # it is no part of the balance
        return wrapped(f"{line.title}: {dollars(abs(amount))} ({brief(line.at)})", 17, "")
    source = "" if line.account == "paid" else f"; {line.law}, {line.basis}"
    return wrapped(f"{line.title} ({brief(line.at)}{source})", 17, f"  {dollars(amount):>13}")


def describe_due(deadline: Deadline) -> str:
    first = f"from {brief(deadline.not_before)}" if deadline.not_before else ""
    last = f"by {brief(deadline.due)}" if deadline.due else ""
    return " ".join(filter(None, (first, last))) or ("no date yet" if deadline.status == "waiting" else "no set date")


def describe_deadline(deadline: Deadline) -> str:
    who = f"{deadline.owed_by} may" if deadline.kind == "right" else deadline.owed_by
    subject = f" ({deadline.subject})" if deadline.subject else ""
    what = f"{sentence(who)}: {deadline.title.lower()}{subject}, {describe_due(deadline)}"
    if deadline.still_unpaid:
        what += f"; its own fine is paid, and {dollars(deadline.still_unpaid)} is still unpaid"
    return wrapped(f"{what} [{deadline.rule}; {deadline.law}, {deadline.basis}]", 11, f"  {deadline.status}")


def due_next(statement: Statement) -> Lines:
    deadlines = _named(statement).deadlines
    pending = [deadline for status in _PENDING for deadline in deadlines if deadline.status == status]
    yield "Due next" if pending else "Due next: no deadline is running"
    yield from map(describe_deadline, pending)


def finding_lines(findings: Iterable[Finding]) -> Lines:
    for finding in findings:
        lawful = f" Lawful from {spoken(finding.lawful_from)}." if finding.lawful_from else ""
        entries = f"entr{'y' if len(finding.entries) == 1 else 'ies'} {', '.join(map(str, finding.entries))}"
        text = f"{finding.message}{lawful} [{finding.code}; {finding.law}, {finding.basis}; {entries}]"
        yield wrapped(text, 14, f"  {finding.level}")


def _section(title: str, lines: Iterable[str]) -> Lines:
    if body := [*lines]:
        yield from ("", title, *body)


def _violations(statement: Statement, *, working: bool) -> Lines:
    for violation in statement.violations:
        state = plain(violation.status) + (f" {brief(violation.corrected)}" if violation.corrected else "")
        periods = f"; {counted(violation.continuing, 'period')} charged" if violation.continuing else ""
        if violation.continuing_as_found is not None:
            periods = (
                f"; {counted(violation.continuing_as_found, 'period')} as found (the town had {violation.continuing:,})"
            )
        source = f"{violation.law}, {violation.basis}"
        what = f"{violation.title}, seen {brief(violation.observed)}: {state}{periods} [{source}]"
        yield wrapped(what + (f" {violation.description}" if violation.description else ""), 6, f"  {violation.id}. ")
        yield from _working(violation.working if working else (), 6)


def _timeline(statement: Statement) -> Lines:
    for entry in statement.timeline:
        marks = [f"entered {brief(entry.recorded_at)} by {entry.operator}"]
        marks += [f"replaces entry {entry.replaces}"] if entry.replaces else []
        marks += [f"recorded anyway: {entry.override}"] if entry.override else []
        marks += [f"estimated: {', '.join(entry.estimated)}"] if entry.estimated else []
        marks += [f"took off {dollars(entry.reduced.amount)}"] if entry.reduced else []
        void = f"VOIDED by entry {entry.voided_by}: " if entry.voided else ""
        text = entry.summary
        if entry.as_found:
            source = "The town's version" if entry.found_by else "The finding"
            text = f"AS FOUND: {entry.as_found}. {source}, {brief(entry.at)}: {entry.summary}"
        yield wrapped(f"{void}{text} [{'; '.join(marks)}]", 33, f"  {entry.entry:>6}  {brief(entry.happened)} ")


def _reductions(statement: Statement) -> Lines:
    for reduction in statement.reductions:
        approval = f"approved by {reduction.approver}{'' if reduction.authenticated else ', as typed'}"
        marks = f"entry {reduction.entry}, entered {brief(reduction.recorded_at)} by {reduction.operator}"
        marks += "; routine" if reduction.routine else f"; {approval}" if reduction.approver else "; no approver"
        yield wrapped(
            f"{title_of(reduction.type)}: {reduction.undid} [{marks}]", 17, f"  {dollars(reduction.amount):>13}"
        )


def _working(sentences: Iterable[str], indent: int) -> Lines:
    return (wrapped(step, indent + 2, " " * indent + "-") for step in sentences)


def _sum(statement: Statement) -> str:
    money = statement.money
    parts = f"fines {dollars(money.fines)} + adjustments {dollars(money.adjustments)} + costs {dollars(money.costs)}"
    return wrapped(f"Balance: {parts} - paid {dollars(money.paid)}", 17, f"  {dollars(money.balance):>13}")


def _standing(statement: Statement, *, working: bool) -> Lines:
    for name in STANDINGS:
        if amount := getattr(statement.standing, name):
            yield wrapped(f"{sentence(name)}: {_MEANINGS[name]}", 17, f"  {dollars(amount):>13}")
        for line in statement.standing_lines if working else ():
            if line.standing == name:
                days = brief(line.since) + (f" to {brief(line.until)}" if line.until != line.since else "")
                yield wrapped(f"{line.title}: {dollars(line.amount)} ({days}; {line.law}, {line.basis})", 17, "")
                yield from _working(line.working, 17)
    if statement.next_barred_on:
        coming = f"{dollars(statement.next_barred)} will be barred on {spoken(statement.next_barred_on)}"
        yield wrapped(f"{coming}, unless the town acts before that day.", 2)


def summary(statement: Statement) -> Lines:
    statement = _named(statement)
    yield from heading(statement)
    yield from ("", owed(statement))
    if statement.lines:
        yield from (*map(_money_line, statement.lines), _sum(statement))
    yield from _section("The same balance, on the facts as found", map(_money_line, statement.lines_as_found))
    yield from _section("Standing of what is unpaid", _standing(statement, working=False))
    yield from ("", *due_next(statement))
    yield from _section("Findings", finding_lines(statement.findings))
    yield from _section("Violations", _violations(statement, working=False))
    yield from _section(
        "Past deadlines", (describe_deadline(d) for d in statement.deadlines if d.status not in _PENDING)
    )
    yield from _section("Reductions", _reductions(statement))
    yield from _section("Timeline", _timeline(statement))


def explanation(explained: Explanation) -> Lines:
    statement = _named(explained.statement)
    yield from heading(statement)
    yield from _section("What was found", _violations(statement, working=True))
    deadlines = (
        line
        for deadline in statement.deadlines
        for line in (describe_deadline(deadline), *_working(deadline.working, 11))
    )
    yield from _section("How each date was reached", deadlines)
    money = [text for line in statement.lines for text in (_money_line(line), *_working(line.working, 17))]
    yield from _section("How each dollar was reached", [*money, _sum(statement)])
    found = [text for line in statement.lines_as_found for text in (_money_line(line), *_working(line.working, 17))]
    yield from _section("The same balance, on the facts as found", found)
    yield from _section("Standing of what is unpaid", _standing(statement, working=True))
    yield from _section("What each reduction undid, when it was entered", _reductions(statement))
    yield from _section("Findings, which change no amount", finding_lines(statement.findings))
    yield from _section("If an open question were read the other way", _alternatives(explained))
    yield from ("", "text: the ordinance says so. reading: it is open, and this is the view taken.")
    yield "assumed: it rests on a text that was not available. This is arithmetic, and not legal advice."


def _alternatives(explained: Explanation) -> Lines:
    for alternative in explained.alternatives:
        change = f"{dollars(abs(alternative.difference))} {'more' if alternative.difference > 0 else 'less'}"
        change = change if alternative.difference else "no change"
        text = f"If {alternative.meaning}: {change}. Here, {alternative.instead_of}."
        yield wrapped(
            f"{text} [--reading {alternative.reading}={alternative.value}]", 17, f"  {dollars(alternative.balance):>13}"
        )
