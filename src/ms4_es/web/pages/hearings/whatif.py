"""Rival versions of a case: what each contention changes, every combination, and two of them drawn.

The page and its address go to the other side, so both are made from the redacted case.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from itertools import combinations

from fastapi import APIRouter
from fastapi.responses import Response

from ms4_es.domain.catalog import title_of
from ms4_es.domain.wording import sentence
from ms4_es.errors import Problem, Refused
from ms4_es.hearings.adopting import entered_since, unfindable
from ms4_es.hearings.answers import Version, WhatIf
from ms4_es.hearings.sensitivity import Combination, unlawful_in
from ms4_es.hearings.wording import describe_change, describe_weight, describe_worth, findings_named
from ms4_es.importing.contentions import contentions_in
from ms4_es.law.ordinance.rules import READINGS
from ms4_es.law.statement.model import Statement
from ms4_es.law.statement.party_names import with_names, without_party
from ms4_es.reports import lookups
from ms4_es.web.auth import Reader
from ms4_es.web.bodies import SmallForm
from ms4_es.web.forms.fields import Values, split_when
from ms4_es.web.pages.hearings.contesting import ASSUMABLE, OFTEN_SAID, Contesting, contestable, unused
from ms4_es.web.pages.hearings.lanes import Side, draw
from ms4_es.web.pages.hearings.sensitivity import LETTERS, RECORD, Weighing, letters_of
from ms4_es.web.responses.rendering import go_to, page

router = APIRouter()
LISTED_WHOLE = 16  # with more combinations than this, those that come out alike share a row


@dataclass
class Outcome:
    """A row of the table: the first combination that comes out a certain way, and any others that do."""

    chosen: Combination
    version: Version
    alike: list[Combination] = field(default_factory=list)


@router.get("/whatif/{case:path}")
def whatif(visit: Reader, case: str) -> Response:
    """An address that names no contentions opens those that its visitor saved."""
    weighing = Weighing(visit, case)
    typed = contentions_in(visit.asked("contentions") or "[]", "contentions.json")
    names_someone = (
        weighing.redactor.value(typed) != typed and weighing.redactor.value(weighing.given) == weighing.given
    )
    if (names_someone or not weighing.is_pinned) and not (visit.asked("contest") or visit.asked("assume")):
        drawn = {lane: letters_of(chosen) for lane in ("upper", "lower") if (chosen := weighing.chosen(lane))}
        return go_to(weighing.link(weighing.given or weighing.saved()[0], **drawn))
    return _page(weighing)


@router.post("/whatif/{case:path}")
def change(visit: Reader, case: str, posted: SmallForm) -> Response:
    """Adds a contention or removes one, and saves the list. It records nothing."""
    weighing = Weighing(visit, case)
    statement = weighing.contest.statement(())
    form, taken = Contesting.asked(weighing, statement), [given["name"] for given in weighing.given]
    contentions = [given for given in weighing.given if given["name"] != posted.text("remove")]
    try:
        if form:
            contentions.append(form.contention(posted.values, taken, without=posted.text("do") == "without"))
        elif meaning := _other_readings(weighing, statement).get(posted.text("reading")):
            contentions.append({"name": unused(meaning, taken), "reading": posted.text("reading")})
        changed = weighing.with_contentions(contentions)
        if len(contentions) > len(taken):
            changed.answer()
    except Refused as error:
        if not form:
            raise
        return _page(weighing, posted.values, form.problems(error))
    weighing.save(contentions := [contention.as_given() for contention in changed.contentions])
    return go_to(weighing.link(contentions))


def _page(weighing: Weighing, values: Values | None = None, problems: Sequence[Problem] = ()) -> Response:
    visit, contest = weighing.visit, weighing.contest
    statement, (saved, lost) = contest.statement(()), weighing.saved()
    form, drawn = Contesting.asked(weighing, statement), {lane: weighing.chosen(lane) for lane in ("upper", "lower")}
    try:
        answer = contest.answer()
    except Refused:  # as when what made one possible has been removed. The page then says so, and can remove it
        answer = contest.answer(strict=False)
    places = range(len(contest.contentions))
    versions = dict(
        zip((c for n in range(len(places) + 1) for c in combinations(places, n)), answer.versions, strict=True)
    )
    upper = drawn["upper"] or ()
    lower = drawn["lower"] if drawn["lower"] is not None else _fullest(versions)
    lanes = {"upper": letters_of(upper) or RECORD, "lower": letters_of(lower) or RECORD}
    sides = [Side.of(contest, chosen, versions[chosen]) for chosen in (upper, lower)]
    day, time = split_when(contest.as_of.isoformat())
    news = entered_since(visit.ledger.ask(lookups.find_case, statement.case) or contest.case, contest.known_at)
    context: dict[str, object] = {
        "form": form,
        "values": values or (form.recorded if form else {}),
        "problems": problems,
        "entries": contestable(statement),
        "readings": _other_readings(weighing, statement),
        "often_said": OFTEN_SAID,
        "assumable": {name: title_of(name) for name in sorted(ASSUMABLE, key=title_of)},
        "outcomes": _outcomes(versions, whole=len(versions) <= LISTED_WHOLE or bool(visit.asked("all"))),
        "balances": [version.money.balance for version in answer.versions if version.money],
        "widest": _widest(answer),
        "sides": sides,
        "lanes": lanes,
        "drawing": draw(sides) if places else None,
        "unfindable": {place: why for place in places if (why := unfindable(contest.contentions[place]))},
        "may_adopt": visit.account.may_record("FactFound") and not news,
        "by_name": without_party if contest.party else partial(with_names, statement=statement),
        "saved": saved,
        "lost": lost,
        "asked": {"day": day, "time": time},
        "news": news,
        "forecast": visit.ledger.is_forecast(contest.as_of, statement.town),
        "shared": weighing.link(None, kind=None, **lanes),
    }
    words = {
        function.__name__: function
        for function in (describe_change, findings_named, describe_weight, describe_worth, letters_of)
    }
    context |= words | {"letters": LETTERS, "record": RECORD}
    status = 422 if problems else 200
    return page(
        visit.request, "hearings/whatif", status, weighing=weighing, answer=answer, statement=statement, **context
    )


def _fullest(versions: dict[Combination, Version]) -> Combination:
    """The first of the largest combinations that can be true."""
    return max((chosen for chosen, version in versions.items() if version.money), key=len)


def _widest(answer: WhatIf) -> Decimal:
    return max((abs(contention.most) for contention in answer.contentions), default=None) or Decimal(1)


def _outcomes(versions: dict[Combination, Version], *, whole: bool) -> list[Outcome]:
    outcomes: dict[object, Outcome] = {}
    for chosen, version in versions.items():
        faults = (
            frozenset(unlawful_in(version)),
            frozenset(version.late),
            bool(version.orphaned),
            version.impossible[:1],
        )
        result = (version.money and version.money.balance, *faults)
        if (key := chosen if whole else result) in outcomes:
            outcomes[key].alike.append(chosen)
        else:
            outcomes[key] = Outcome(chosen, version)
    record, *rest = outcomes.values()
    return [record, *sorted(rest, key=lambda outcome: (not outcome.version.money, -(outcome.version.difference or 0)))]


def _other_readings(weighing: Weighing, statement: Statement) -> dict[str, str]:
    """Each that could still be contended, with its meaning."""
    if not any(adoption.pack.daily for adoption in weighing.contest.town.adoptions):
        return {}
    taken = [contention.reading for contention in weighing.contest.contentions]
    return {
        f"{name}={answer}": sentence(meaning)
        for name, meanings in READINGS.items()
        for answer, meaning in meanings.items()
        if answer != statement.readings[name] and {name: answer} not in taken
    }
