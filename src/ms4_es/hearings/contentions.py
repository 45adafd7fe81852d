"""Reads contentions: what one side says that the record has wrong, each as a `Scenario`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from msgspec.structs import replace

from ms4_es.domain import events as e
from ms4_es.domain.case import Case
from ms4_es.domain.case.found import Changes
from ms4_es.domain.case.scenario import Scenario
from ms4_es.domain.catalog import CASE_FIELDS, CONFIDENTIAL_FIELD, FACT_TYPES, fields_of, given_fields, title_of
from ms4_es.domain.entry import AnyEntry
from ms4_es.domain.values import is_blank, read_name, read_value
from ms4_es.domain.wording import brief, plain, quoted, sentence, suggestion
from ms4_es.domain.zone import HORIZON, read_stored
from ms4_es.errors import Problem, Refused
from ms4_es.law.ordinance.rules import READINGS
from ms4_es.law.ordinance.town import Town
from ms4_es.law.statement.build import check_readings
from ms4_es.law.statement.narration import describe_changes, describe_omission
from ms4_es.recording.parse import Problems, Submission, read_filing
from ms4_es.recording.references import find_entry
from ms4_es.recording.towns import build
from ms4_es.session import LedgerSession

MOST_CONTENTIONS = 8
_FORMS = ("changes", "without", "fact", "reading")
_KEYS = ("name", "entry", *_FORMS)
_SHAPE = "give a `name`, and one of: `entry` with `changes`, `entry` with `without`, `fact`, or `reading`"
_FLAG = fields_of(e.FactFound)["happened"]
_ENTRY = fields_of(e.FactFound)["entry"]


@dataclass(frozen=True)
class Contention:
    """It concerns a recorded `entry`, assumes a `fact`, or takes a `reading`."""

    name: str
    entry: AnyEntry | None = None
    changes: Changes = None
    fact: tuple[int, e.Event] | None = None  # under a number that the case has not used
    reading: Mapping[str, str] = field(default_factory=dict)

    @property
    def number(self) -> int | None:
        """The number of the fact that it changes, leaves out or assumes."""
        return self.fact[0] if self.fact else self.entry.entry if self.entry else None

    @property
    def scenario(self) -> Scenario:
        if self.entry is None:
            return Scenario(assumed=(self.fact,) if self.fact else (), readings=self.reading)
        number = self.entry.entry
        return Scenario(without={number}) if self.changes is None else Scenario(changes={number: self.changes})

    @property
    def statement(self) -> str:
        """What it says, in a sentence."""
        if self.entry:
            recorded = f"entry {self.entry.entry}, {brief(read_stored(self.entry.fact.at))}"
            return f"{title_of(self.entry.type)} ({recorded}) {describe_changes(self.changes)}."
        if self.fact:
            return f"{sentence(describe_omission(self.fact[1]))}."
        return " ".join(f"{sentence(READINGS[name][answer])}." for name, answer in self.reading.items())

    def as_given(self) -> dict[str, Any]:
        """The contention in its input form, with its defaults filled in."""
        if self.entry:
            what: dict[str, Any] = {"without": True} if self.changes is None else {"changes": dict(self.changes)}
            return {"name": self.name, "entry": self.entry.entry, **what}
        if self.fact:
            fact = self.fact[1]
            return {"name": self.name, "fact": {"type": type(fact).__name__, "at": fact.at, **given_fields(fact)}}
        return {"name": self.name, "reading": "".join(f"{name}={answer}" for name, answer in self.reading.items())}

    def conflict_with(self, other: "Contention") -> str | None:
        """Why the two can't both be true."""
        both = f"{quoted(self.name)} and {quoted(other.name)} can't both be true"
        ours, theirs, about = self.reading, other.reading, "the reading"
        if self.entry and other.entry and self.entry.entry == other.entry.entry:
            about = f"entry {self.entry.entry}"
            if (self.changes is None) != (other.changes is None):
                return f"{both}: one says that {about} never happened."
            ours, theirs = self.changes or {}, other.changes or {}
        for name in ours:
            if name in theirs and ours[name] != theirs[name]:
                return f"{both}: they differ on {'the time' if name == 'at' else plain(name)}, in {about}."
        return None


def read_contentions(
    session: LedgerSession, case: Case, town: Town, known_at: int, given: Iterable[object]
) -> list[Contention]:
    """Raises Refused with every fault. `case` is as it was known at `known_at`."""
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise Refused([Problem("", "contentions", f"give a list of them; for each, {_SHAPE}")])
    items = [*islice(given, MOST_CONTENTIONS + 1)]
    if len(items) > MOST_CONTENTIONS:
        why = f"the limit is {MOST_CONTENTIONS} contentions, which make {2**MOST_CONTENTIONS} combinations"
        raise Refused([Problem("", "contentions", f"{why}; leave out those that matter least")])
    contentions, problems = list[Contention](), list[Problem]()
    for place, item in enumerate(items, 1):
        try:
            contention = _Reader(session, case, town, known_at, known_at + place).read(item)
            if any(earlier.name == contention.name for earlier in contentions):
                raise _fault("name", "an earlier contention has that name; give this one another")
            contentions.append(contention)
        except Refused as error:
            name = item.get("name") if isinstance(item, Mapping) else None
            where = f"contention {place}" + (f" ({quoted(name)})" if isinstance(name, str) and name else "")
            problems += [Problem(where, problem.field, problem.message) for problem in error.problems]
    if problems:
        raise Refused(problems)
    return contentions


def _fault(name: str, message: str) -> Refused:
    return Refused([Problem("", name, message)])


@dataclass(frozen=True)
class _Reader:
    session: LedgerSession
    case: Case
    town: Town
    known_at: int
    number: int  # for the fact that it may assume

    def read(self, item: object) -> Contention:
        if not isinstance(item, Mapping):
            raise _fault("", f"a contention is one object; {_SHAPE}")
        for key in item:
            if key not in _KEYS:
                raise _fault(str(key)[:60], f"a contention has no such key; {suggestion(str(key), _KEYS)}")
        given = {key: value for key, value in item.items() if not is_blank(value)}
        if "without" in given and not _value("without", lambda: read_value(_FLAG, given["without"])):
            del given["without"]
        forms = [key for key in _FORMS if key in given]
        if "name" not in given:
            raise _fault("name", 'it is missing; give a few words, such as "served later"')
        if len(forms) != 1 or ("entry" in given) != (forms[0] in ("changes", "without")):
            raise _fault("", _SHAPE)
        name = _value("name", lambda: read_name(given["name"]))
        if "reading" in given:
            return Contention(name, reading=_reading(given["reading"]))
        if "fact" in given:
            return Contention(name, fact=(self.number, self._assumed(_table("fact", given["fact"]))))
        entry = self._entry(given["entry"])
        changes = None if "without" in given else self._changes(entry, _table("changes", given["changes"]))
        return Contention(name, entry, changes)

    def _entry(self, reference: object) -> AnyEntry:
        """A corrected entry stands for the one that took its place."""
        log, case = self.session.log, self.case
        entry: AnyEntry = _value("entry", lambda: find_entry(log, read_value(_ENTRY, reference), case.id))  # type: ignore[arg-type]
        if entry.case != case.id:
            owner = f"case {entry.case}" if entry.case else "no case"
            raise _fault("entry", f"entry {entry.entry} belongs to {owner}, not to {case.id}; check both")
        if entry.entry > self.known_at:
            raise _fault("entry", f"entry {entry.entry} was not known at entry {self.known_at}; ask at a later one")
        successors = {entry.replaces: entry for entry in case.entries if entry.replaces}
        while entry.entry in successors:
            entry = successors[entry.entry]
        if entry.entry in case.voids or isinstance(entry.fact, e.EntryVoided):
            raise _fault("entry", f"entry {entry.entry} is a void or is voided, so it counts in no version")
        return entry

    def _changes(self, entry: AnyEntry, changes: Mapping[str, object]) -> Changes:
        kind = type(entry.fact)
        if entry.type not in FACT_TYPES or "entry" in fields_of(kind):
            raise _fault("changes", f"a version can say of entry {entry.entry} only that it never happened")
        for name in changes:
            if name in ("type", "case", "id", "violation", CONFIDENTIAL_FIELD):
                raise _fault(name, "no version can change it; leave the entry out, and assume another fact")
            if name not in fields_of(kind):
                raise _fault(str(name)[:60], f"its entry has no such field; {suggestion(str(name), fields_of(kind))}")
            if name in CASE_FIELDS and isinstance(entry.fact, e.Opening):
                fix = "assume a fact of type RespondentIdentified or PremisesIdentified"
                raise _fault(name, f"it describes the case as a whole; to contest it, {fix}")
        recorded = {name: value for name, value in given_fields(entry.fact).items() if name != CONFIDENTIAL_FIELD}
        fact = self._built({**recorded, "at": entry.fact.at, **changes, "type": entry.type}).fact
        return {name: getattr(fact, name) for name in changes}

    def _assumed(self, fields: Mapping[str, object]) -> e.Event:
        if fields.get("case") not in (None, self.case.id):
            raise _fault("case", f"the contentions are about case {self.case.id}; leave it out")
        if not is_blank(fields.get(CONFIDENTIAL_FIELD)):
            raise _fault(CONFIDENTIAL_FIELD, "a version is shown to the other side; leave it out")
        filing = self._built(fields)
        if "entry" in filing.fields:
            filing.built = replace(filing.fact, entry=self._entry(filing.fields["entry"]).entry)
        filing.entry, filing.header = self.number, {}
        outcome = self.case.decide([filing.draft()], self.town.id, self.town.zone)  # each combination is checked too
        fact = outcome.drafts[self.number].fact if outcome.drafts else filing.fact
        if isinstance(fact, e.Sighting) and "violation" not in filing.fields:  # two assumed sightings must differ
            return replace(fact, violation=str(int(fact.violation or 0) + self.number - self.known_at - 1))
        if isinstance(fact, e.Covering) and not fact.violations:  # none is open on the record, but one may be here
            seen = (event.violation for _, event in self.case.live() if isinstance(event, e.Sighting))
            return replace(fact, violations=tuple(dict.fromkeys(filter(None, seen))))
        return fact

    def _built(self, fields: Mapping[str, object]) -> Any:
        problems = Problems()
        filing = read_filing(Submission({**fields, "case": self.case.id}), 0, problems)
        if filing and (filing.kind.of_town or issubclass(filing.kind, e.EntryVoided | e.HearingFinding)):
            title = quoted(title_of(filing.kind.__name__))
            raise _fault("type", f"no version can assume {title}; contest a fact of the case itself")
        if filing and not problems:
            if "approved_by" in fields_of(filing.kind):  # a contention needs nobody's approval
                filing.fields.setdefault("approved_by", "(supposed)")
            build(filing, self.town, HORIZON, problems)
        if problems:
            raise Refused(problem for _, problem in problems)
        return filing


def _value(name: str, read: Any) -> Any:
    try:
        return read()
    except ValueError as error:
        raise _fault(name, str(error)) from None


def _table(name: str, value: object) -> Mapping[str, object]:
    if not (isinstance(value, Mapping) and value):
        raise _fault(name, 'give fields and their values, such as {"at": "2026-10-12T10:00"}')
    return value


def _reading(value: object) -> dict[str, str]:
    name, equals, answer = value.partition("=") if isinstance(value, str) else ("", "", "")
    if not equals:
        raise _fault("reading", "write it as NAME=VALUE, such as accrual_start=citation_received")
    check_readings(reading := {name.strip().lower(): answer.strip().lower()})
    return reading
