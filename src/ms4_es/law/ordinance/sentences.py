"""A pack in plain sentences, each with its source, for a town's counsel and for a packet."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from ms4_es.domain.answer import Answer
from ms4_es.domain.catalog import title_of
from ms4_es.domain.money import cents, dollars
from ms4_es.domain.wording import counted, listed, plain, sentence
from ms4_es.law.ordinance.pack import Amounts, Basis, Cite, Pack, Period, Scale, Step
from ms4_es.law.ordinance.pack.amounts import Repeats
from ms4_es.law.ordinance.pack.steps import CORRECTION, Pattern
from ms4_es.law.ordinance.phrases import PERIODS, SECTIONS, UNITS, describe_recurrence, describe_span
from ms4_es.law.ordinance.rules import READINGS

Sentences = Iterator[tuple[str, str, Cite]]  # a key of the pack, what it provides, and its source


@dataclass(frozen=True, slots=True)
class PackRule:
    """One rule of a pack, in words."""

    topic: str
    key: str
    text: str
    law: str
    basis: Basis
    note: str


@dataclass(frozen=True, slots=True)
class PackInWords(Answer):
    """A town's rules as plain sentences."""

    town: str
    name: str
    ordinance: str
    zone: str
    effective: date
    rules: tuple[PackRule, ...]


def in_words(pack: Pack, effective: date | None = None) -> PackInWords:
    return PackInWords(pack.town, pack.name, pack.ordinance, pack.zone, effective or pack.effective, (*rules_in(pack),))


def rules_in(pack: Pack) -> Iterator[PackRule]:
    topics = {
        "What is prohibited": _prohibitions(pack),
        "Fines": _fines(pack),
        "Service": _service(pack),
        "Notice before a citation": _notices(pack),
        "Periods": _periods(pack),
        "The town's own steps": ((f"steps.{name}", _step(name, step), step) for name, step in pack.steps.items()),
        "Collection": _collections(pack),
        "Powers and other duties": _powers(pack),
        "Notices": _letterhead(pack),
    }
    for topic, sentences in topics.items():
        yield from (PackRule(topic, key, text, cite.law, cite.basis, cite.note) for key, text, cite in sentences)


def _money(stored: str) -> str:
    return dollars(cents(stored))


def _any_of(tokens: Iterable[str]) -> str:
    return listed(map(plain, tokens), "or")


def _prohibitions(pack: Pack) -> Sentences:
    yield "sections.prohibition", SECTIONS["prohibition"], pack.section("prohibition")
    for category, exemption in pack.exempt.items():
        needs = f" if the record shows {listed(map(plain, exemption.requires))}" if exemption.requires else ""
        unless = f", unless it is {_any_of(exemption.unless)}" if exemption.unless else ""
        yield (
            f"exempt.{category}",
            f"A discharge of the category {plain(category)} is exempt{needs}{unless}.",
            exemption,
        )
    for name, provision in pack.provisions.items():
        reach = f" It reaches only {listed(provision.reaches)} premises." if provision.reaches else ""
        defense = f" It has a defense: {_any_of(provision.defences)}." if provision.defences else ""
        yield f"provisions.{name}", f"This is a violation of {name}: {provision.title}.{reach}{defense}", provision


def _by_offense(amounts: tuple[str, ...]) -> str:
    if len(amounts) == 1:
        return _money(amounts[0])
    first, *middle, last = map(_money, amounts)
    then = f", then {', then '.join(middle)}" if middle else ""
    return f"{first} for a first offense{then}, and {last} for each after that"


def _amounts(own: Amounts) -> str:
    bounds = [
        f"{word} {_by_offense(tiers)}"
        for word, tiers in (("at least", own.minimums), ("at most", own.maximums))
        if tiers
    ]
    return _by_offense(own.amounts) if own.amounts else "; ".join(["what the citation states", *bounds])


def _exceptions(key: str, name: str, scale: Scale) -> Sentences:
    for place, rule in enumerate(scale.special):
        what = [f"a discharge of {_any_of(rule.categories)}"] if rule.categories else []
        what += [f"a violation of {listed(rule.provisions, 'or')}"] if rule.provisions else []
        where = f" on {_any_of(rule.premises)} premises" if rule.premises else ""
        yield (
            f"{key}.special.{place}",
            f"For {listed(what or ['a violation'], 'or')}{where}, the {name} is {_amounts(rule)}.",
            rule,
        )
    if most := scale.maximum:
        yield f"{key}.maximum", f"No {name} may be above {_money(most.amount)} a violation.", most


def _fines(pack: Pack) -> Sentences:
    fine = pack.fine
    once = " A violation that is cited again is not fined again." if fine.once_per_violation and fine.amounts else ""
    levied = f"The fine for each violation on a citation is {_amounts(fine)}.{once}"
    yield "fine", levied if fine.levied else "A citation bears no fine of its own.", fine
    yield from _exceptions("fine", "fine", fine)
    yield from _daily_fines(pack)
    if cap := fine.cap:
        yield "fine.cap", f"All the fines together come to at most {_money(cap.amount)} a {cap.per}.", cap
    yield from _higher_ceiling(pack)
    if pack.tiered:
        text = f"An offense is a repeat if {_cited_before(pack.repeats, pack.lookback_months)}"
        yield "repeats", text, pack.repeats or fine


def _within(months: int | None) -> str:
    return f"within the last {counted(months, 'month')}" if months else "however long ago"


def _cited_before(rule: Repeats | None, months: int | None) -> str:
    what = "before" if rule and rule.same_violation_counts else "for another violation"
    same = " under the same provision" if rule and rule.same_provision else ""
    text = f"the same respondent was cited {what}{same}, {_within(months)}."
    if rule and rule.between == "violations":
        again = ", and again each time that it is cited anew" if rule.same_violation_counts else ""
        text += (
            " That time runs from the earlier violation to this one, and not between their citations."
            f" A violation is taken as committed when it was first seen{again}."
        )
    if rule and rule.only_admitted_or_adjudged:
        text += " Only those admitted, by payment, or adjudged count."
    return f"{text} A citation that was withdrawn or dismissed does not count."


def _higher_ceiling(pack: Pack) -> Sentences:
    if (rule := pack.higher_ceiling) is None:
        return
    names = {"fine": "fine", "daily": "daily fine"}
    what = listed(names[key] for key, scale in pack.scales.items() if pack.higher_ceiling_on(scale))
    found = "; ".join(f"{meaning} ({name})" for name, meaning in rule.grounds.items())
    when = [f"the officer finds, and the citation states, any of these: {found}"] if found else []
    when += ["an earlier deadline was missed"] if rule.missed_deadline else []
    text = f"The ceiling on the {what} is {rule.times} times as high if {'; or if '.join(when)}."
    yield "higher_ceiling", f"{text} Several grounds raise it only once.", rule
    if missed := rule.missed_deadline:
        which = "this or an earlier violation" if missed.same_violation_counts else "an earlier violation"
        same = " of the same provision" if missed.same_provision else ""
        text = (
            f"That ceiling applies if the same respondent missed a deadline to correct {which}{same}, "
            f"{_within(missed.within_months)}. A deadline counts as missed once the town has found the violation "
            "still there after it."
        )
        yield "higher_ceiling.missed_deadline", text, missed


def _notices(pack: Pack) -> Sentences:
    if least := pack.notices.least_time:
        text = (
            f"A notice may state its own deadline, which must allow at least {describe_span(least)} from its "
            f"{least.runs_from}. If it allows less, the respondent has that long anyway.{_counting(least)}"
        )
        yield "notices.least_time", text, least
    if rule := pack.notices.not_needed_once_cited:
        text = f"A citation needs no notice before it if {_cited_before(rule, rule.within_months)}"
        if "cure" in pack.periods:
            text += " If a notice is served anyway, its time must run."
        if pack.daily and pack.daily_from == "cure":
            text += " With no notice there is no daily fine."
        yield "notices.not_needed_once_cited", text, rule


def _daily_fines(pack: Pack) -> Sentences:
    if (daily := pack.daily) is None:
        return
    start = {
        "cure": "the deadline that the notice states" if pack.notice_sets_cure else "the end of the time to correct",
        "violation": "when it was first seen",
        "citation": "the citation's receipt",
    }[pack.daily_from]
    text = (
        f"Once a violation is cited, the fine for each {UNITS[daily.unit]} from {start} until it is corrected is "
        f"{_amounts(daily)}."
    )
    if daily.spares_cited_periods and pack.fine.levied:
        text += f" A {UNITS[daily.unit]} that a citation's own fine is for is not charged again."
    yield "daily", text, daily
    yield from _exceptions("daily", "daily fine", daily)
    for name, value in pack.readings.model_dump().items():
        if name != "accrual_start" or pack.daily_from == "cure":
            yield f"readings.{name}", f"{sentence(READINGS[name][value])}.", Cite(law=daily.law, basis="reading")


def _service(pack: Pack) -> Sentences:
    for paper, service in pack.service.items():
        text = f"A {paper} may be served by {_any_of(service.in_person + service.by_mail)}."
        if service.not_for_individuals:
            text += f" An individual may not be served by {_any_of(service.not_for_individuals)}."
        if service.mail_allowance:
            text += f" Mail is taken to arrive {describe_span(service.mail_allowance)} after it is sent."
        elif service.by_mail:
            text += " Mail is received when its delivery is confirmed."
        yield f"service.{paper}", text, service


def _counting(period: Period) -> str:
    runs_on = {None: "", True: " It runs on past a closed last day.", False: " It does not run on past a closed day."}
    return runs_on[period.runs_on] + (
        " The appeal must be received in that time." if period.in_time_if == "received" else ""
    )


def _periods(pack: Pack) -> Sentences:
    if every := pack.hearings.every_citation:
        text = (
            "Every citation is heard, with no appeal being filed, and nothing is due on it before the decision. "
            "It needs no hearing once it is withdrawn, or is paid in full before one is held."
        )
        yield "hearings.every_citation", text, every
    for name, period in pack.periods.items():
        start = period.runs_from
        asked = (
            "the date of a demand notice"
            if pack.hearings.requested_after == "demand_notice"
            else f"the citation's {start}"
        )
        called_for = "the citation is issued" if every else "the appeal is received"
        heard = called_for if pack.hearings.counted_from == "appeal" else "notice of it is mailed"
        what = "fines, daily ones too," if pack.payment_covers_daily_fines else "fine"
        spill = "hazardous release" if pack.spills.hazardous_only else "release"
        words = {"start": start, "asked": asked, "heard": heard, "what": what, "spill": spill}
        text = PERIODS[name].format(span=describe_span(period), ways=_any_of(pack.spills.notice_by), **words)
        if name == "payment_after_decision" and every:
            text = f"The respondent must pay a citation within {describe_span(period)} of the decision on it."
        if name == "cure" and pack.notice_sets_cure:
            text += " A notice that states a deadline sets that instead."
        if name == "hearing_notice" and (day := pack.hearings.tolerated_day):
            text += f" A hearing on day {day} is only advised against."
        yield f"periods.{name}", text + _counting(period), period


def _facts(patterns: Iterable[Pattern]) -> str:
    def describe(pattern: Pattern) -> str:
        fields = [
            f"{'' if values[0] else 'not '}{plain(name)}"
            if isinstance(values[0], bool)
            else f"{plain(name)} {_any_of(values)}"
            for name, values in pattern.values.items()
        ]
        name = "the violation's correction" if pattern.type == CORRECTION else f'"{title_of(pattern.type).lower()}"'
        return f"{name} ({'; '.join(fields)})" if fields else name

    return listed(map(describe, patterns), "or")


def _step(name: str, step: Step) -> str:
    what = {"duty": "a duty of", "right": "a right of", "wait": "a wait for"}[step.kind]
    parts = [f"{step.title}: {what} the {step.owed_by}, which starts with {_facts(step.starts)}."]
    if step.as_stated:
        parts.append("It runs until the date that is stated there.")
    if period := step.period:
        start = "" if step.runs_from == "receipt" else f" from the document's {step.runs_from}"
        parts.append(
            f"{'Otherwise it' if step.as_stated else 'It'} runs for {describe_span(period)}{start}.{_counting(period)}"
        )
    if answers := step.answers(name):
        parts.append(f"It is met by {_facts(answers)}{', even from before its start' if step.earlier_counts else ''}.")
    if step.moot_by:
        parts.append(f"It is not needed after {_facts(step.moot_by)}.")
    if step.before:
        must = "must" if step.out_of_order == "unlawful" else "should"
        parts.append(
            f"{'Once started, it' if step.only_if_started else 'It'} {must} come before {_facts(step.before)}."
        )
    return " ".join(parts)


def _collections(pack: Pack) -> Sentences:
    rules = pack.collections
    for place, penalty in enumerate(rules.late_penalties):
        when = (
            f"{describe_span(penalty.after)} after the time to pay began"
            if penalty.after
            else "when the time to pay ends"
        )
        size = _money(penalty.amount) if penalty.amount else f"{penalty.percent}% of what is unpaid"
        how = (
            f"on the next day, and again {describe_recurrence(penalty)}"
            if penalty.every_months
            else "once, on the next day"
        )
        text = f"If a {penalty.on} is unpaid {when}, a late penalty of {size} is charged {how}."
        yield f"collections.late_penalties.{place}", text, penalty
    if interest := rules.interest:
        text = (
            f"An overdue {listed(interest.on, 'or')} bears simple interest of {interest.percent}% a year, from the day "
            "after it was due, on what is unpaid at each day's end. Interest is paid last."
        )
        yield "collections.interest", text, interest
    if most := rules.most_installments:
        yield (
            "collections.most_installments",
            f"A debt may be paid in up to {counted(most.count, 'installment')}.",
            most,
        )
    if online := pack.hearings.online_requests:
        yield "hearings.online_requests", "The town takes a demand for a hearing online, as well as on paper.", online
    if fee := pack.hearings.court_costs:
        yield "hearings.court_costs", f"A judgment adds {_money(fee.amount)} in court costs.", fee


def _powers(pack: Pack) -> Sentences:
    for name, cite in pack.sections.items():
        if name == "default" and pack.hearings.every_citation:
            yield "sections.default", "A default needs a failure to appear.", cite
        elif name == "abatement" and pack.abatement.early_entry == "advice":
            yield "sections.abatement", f"{SECTIONS[name]} Entering sooner is only advised against.", cite
        elif name != "prohibition":
            yield f"sections.{name}", SECTIONS[name], cite


def _letterhead(pack: Pack) -> Sentences:
    head = pack.letterhead
    parts = {
        "Notices come from": ", ".join(filter(None, (head.office, *head.address))),
        "Payments go to": head.remit_to,
        "Appeals go to": head.appeals_to,
    }
    if text := " ".join(f"{what}: {where}." for what, where in parts.items() if where):
        yield "letterhead", text, Cite(law=pack.ordinance, basis=head.basis)
