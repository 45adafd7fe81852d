"""The wording of each notice. It follows what the town's pack provides, and the figures are the law engine's."""

from collections.abc import Iterator
from datetime import datetime

from ms4_es.documents.notices.consequences import (
    PERIODS,
    basis_of_a_citation,
    fines_after_the_deadline,
    further_fines,
    paying_late,
    still_accruing,
    terms_of_a_notice,
)
from ms4_es.documents.notices.draft import Letter, day_of, describe_end
from ms4_es.documents.notices.sums import Assessment, demanded, sum_of, sum_table
from ms4_es.documents.rendering.content import Block, Callout, Heading, Paragraph, facts, strong
from ms4_es.domain.events import AssessmentNoticeSent
from ms4_es.domain.money import cents, decimal, dollars
from ms4_es.domain.wording import counted, listed, spoken
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.procedure.hearings.court import decisions_in_force
from ms4_es.law.statement.model import TimelineEntry
from ms4_es.law.time.periods import describe_day, describe_span

_APPEALS = {
    "hearing": "your liability for the violations below",
    "abatement_cost": "your protest of the costs of abatement",
    "suspension": "your petition about access to the storm sewer system",
    "order": "your appeal of the order",
    "court": "your appeal",
}


def order(letter: Letter) -> Iterator[Block]:
    law = letter.law(letter.pack.section("remediation"))
    yield from letter.opening()
    yield Paragraph(f"You are ordered, under {law}, to bring these premises into compliance.")
    yield from letter.violations()
    yield from letter.remedy(law)
    yield from _remediation_deadline(letter, law)
    yield from fines_after_the_deadline(letter)
    yield from terms_of_a_notice(letter)
    if "abatement" in letter.pack.sections or not letter.pack.notice_sets_cure:
        yield Paragraph(
            "If you miss that deadline, a government agency or a contractor will do the work, "
            "and you will be charged what it costs."
        )
    yield from letter.right_to_appeal("order")


def _remediation_deadline(letter: Letter, law: str) -> Iterator[Block]:
    if until := letter.need(
        "until", letter.fields.get("until"), f"the notice must set a deadline for the work ({law})"
    ):
        due = letter.zone.read(until)
        letter.need("until", day_of(due) >= day_of(letter.entry.at), "it is before the notice; give a later one")
        yield Callout(f"Complete this work by {describe_end(due)}.")


def correction(letter: Letter) -> Iterator[Block]:
    pack, cure = letter.pack, letter.pack.periods["cure"]
    service = pack.service.get("notice")
    yield from letter.opening()
    yield from letter.violations()
    yield from letter.remedy(cure.law)
    yield Heading("Your time to correct")
    if service and service.mail_allowance and letter.fields["method"] not in service.in_person:
        allowance = describe_span(service.mail_allowance)
        when = f"within {describe_span(cure)}, which start after {allowance} allowed for the mail ({letter.law(cure)})"
    else:
        when = letter.within("cure")
    yield Callout(f"Correct each violation {when}.{letter.ends('cure')}")
    if "plan" in pack.sections:
        yield Paragraph(
            f"In that same time you may instead submit a written plan that proposes a reasonable period for the work. "
            f"The {pack.name} must agree to it. Send it to {letter.office('appeals_to')}."
        )
    check = "The premises will then be inspected again. " if "reinspection" in pack.periods else ""
    fine = f" and a fine of {dollars(cents(pack.fine.amounts[0]))}" if _one_fine(pack) else ""
    daily = f" Further fines are added for each {PERIODS[pack.daily.unit]} that it goes on." if pack.daily else ""
    yield Paragraph(f"{check}Each violation left uncorrected brings a citation{fine} ({letter.law(pack.fine)}).{daily}")
    yield from terms_of_a_notice(letter)
    yield from letter.right_to_appeal("notice")


def _one_fine(pack: Pack) -> bool:
    return len(pack.fine.amounts) == 1 and pack.fine.levied and not pack.fine.special


def citation(letter: Letter) -> Iterator[Block]:
    """Where no notice to correct comes first, the citation itself must say what to do, and by when."""
    pack = letter.pack
    orders_work = "cure" not in pack.periods and not pack.notice_sets_cure and "remediation" in pack.sections
    yield from letter.opening(addressed=orders_work)
    yield from letter.violations()
    if orders_work or "remedy" in letter.fields:
        yield from letter.remedy(letter.law(pack.section("remediation")))
    if orders_work or "until" in letter.fields:
        yield from _remediation_deadline(letter, letter.law(pack.section("remediation")))
    yield from _fine(letter)
    yield from _daily_warning(letter)
    if every := pack.hearings.every_citation:
        yield Heading("Your hearing")
        yield Paragraph(
            f"This citation will be heard, and you need not ask for that ({letter.law(every)}). You will be told when "
            "and where. If you pay it in full before then, you admit liability and no hearing is needed."
        )
    elif pack.hearings.requested_after == "citation" and "hearing_request" in pack.periods:
        yield from letter.right_to_contest()
    else:
        yield from letter.right_to_appeal("citation")


def _fine(letter: Letter) -> Iterator[Block]:
    pack = letter.pack
    own = next(line for line in letter.statement.lines if (line.kind, line.entry) == ("citation", letter.entry.entry))
    unit_fine = None if pack.fine.special else pack.fine.amount(letter.fields.get("offence", 1))
    rate = (
        f", at {dollars(unit_fine)} for each violation"
        if unit_fine and dollars(unit_fine) != dollars(own.amount)
        else ""
    )
    imposed = f"imposes a fine of {dollars(own.amount)}{rate}" if own.amount else "adds no fine of its own"
    offense = f" It is offense number {letter.fields['offence']}." if "offence" in letter.fields else ""
    yield Heading("The amount due")
    yield Paragraph(f"This citation {imposed} ({letter.law(pack.fine)}).{offense}")
    yield from basis_of_a_citation(letter)
    yield from letter.account()
    if "payment" in pack.periods:
        when = f"Unless you contest it, your payment must arrive {letter.within('payment')}.{letter.ends('payment')}"
        yield Callout(f"{when} {letter.where_to_pay()}")
        yield from paying_late(letter, "citation")
    elif pack.hearings.every_citation and (period := pack.periods.get("payment_after_decision")):
        when = f"within {describe_span(period)} after the decision ({letter.law(period)})"
        yield Callout(f"If you are found liable, your payment must arrive {when}. {letter.where_to_pay()}")
        yield from paying_late(letter, "citation")
    else:
        yield Paragraph(letter.where_to_pay())


def _daily_warning(letter: Letter) -> Iterator[Block]:
    pack = letter.pack
    if pack.daily is None:
        return
    yield from further_fines(letter, pack.daily)
    if check := pack.periods.get("compliance_check"):
        yield Paragraph(
            f"It is up to you to report compliance, in writing, to {letter.office('appeals_to')}. "
            f"That will be checked within {describe_span(check)} after your report arrives ({letter.law(check)})."
        )


def standing_citations(letter: Letter) -> list[TimelineEntry]:
    withdrawn = {entry.fields["number"] for entry in letter.earlier("CitationWithdrawn")}
    return [entry for entry in letter.earlier("CitationIssued") if entry.fields["number"] not in withdrawn]


def cited_violations(letter: Letter) -> Iterator[Block]:
    if cited := [
        violation
        for violation in letter.statement.violations
        if violation.citations and violation.status != "dismissed"
    ]:
        yield from letter.violations(cited)


def demand(letter: Letter) -> Iterator[Block]:
    """The four items of Conn. Gen. Stat. § 7-152c(c), for the sum that this notice covers."""
    citations, rows = standing_citations(letter), demanded(letter)
    letter.need("citation", citations, "a demand follows a citation, and none stands at that time; record it first")
    why = "all that is unpaid is barred, assessed already or a bill" if letter.statement.unpaid else "nothing is owed"
    letter.need("amount", rows or not citations, f"{why} at that time, so there is nothing to demand")
    yield from letter.opening()
    named = listed(f"{citation.fields['number']} of {spoken(day_of(citation.at))}" for citation in citations)
    noun = "citations" if len(citations) > 1 else "citation"
    yield Paragraph(f"Our records show {dollars(sum_of(rows))} unpaid after {noun} {named}.")
    yield from cited_violations(letter)
    yield Heading("The amount due")
    yield sum_table(rows, "Due under this notice")
    if (others := letter.statement.unpaid - decimal(sum_of(rows))) > 0:
        yield Paragraph(f"Your account also shows {dollars(others)} that this notice does not demand.")
    yield from still_accruing(letter)
    yield Paragraph(f"To admit liability with no hearing, pay that amount in full. {letter.where_to_pay()}")
    yield from letter.right_to_contest()


def hearing(letter: Letter) -> Iterator[Block]:
    kind, pack = letter.fields["kind"], letter.pack
    when = letter.zone.read(letter.fields["hearing_at"])
    letter.need("hearing_at", isinstance(when, datetime), "the notice must give the hour; add a time to the date")
    on_costs = kind == "abatement_cost"
    rule = pack.periods.get("cost_hearing" if on_costs else "hearing") if on_costs or kind == "hearing" else None
    every = pack.hearings.every_citation if kind == "hearing" else None
    yield from letter.opening(to_owner=on_costs and "cost_notice" in pack.periods)
    yield Heading("The hearing")
    yield Paragraph(
        f"A hearing will be held on {_APPEALS[kind]} ({letter.law(every or rule or pack.section('appeal'))})."
    )
    place = letter.need("place", letter.fields.get("place"), "the notice must say where the hearing is; give the place")
    yield facts(("When", strong(spoken(when))), ("Where", strong(place)), ("Before", letter.fields.get("officer")))
    yield Paragraph(f"You may attend and put your case. Send any question or request to {letter.office('appeals_to')}.")
    if kind == "hearing":
        if default := pack.sections.get("default"):
            law = letter.law(default)
            yield Callout(f"If you do not appear, an assessment may be entered against you by default ({law}).")
        yield from cited_violations(letter)


def assessment(letter: Letter) -> Iterator[Block]:
    """It states each assessment that has had no notice, or else the last one again."""
    pack, record = letter.pack, letter.position.parties[0].record
    in_force = decisions_in_force(record)
    firsts = {act: record.first_after(act, AssessmentNoticeSent) for act in in_force}
    decisions = [act for act, first in firsts.items() if first and first.entry == letter.entry.entry] or in_force[-1:]
    letter.need("decision", decisions, "no decision against the respondent stands at that time; record it first")
    yield from letter.opening()
    if not decisions:
        return
    law = letter.law(pack.section("decision"))
    yield Heading("The assessments" if len(decisions) > 1 else "The assessment")
    for decision in decisions:
        how = " by default" if decision.fact.outcome == "default" else ""
        made = Assessment(letter, decision.entry)
        total = f" of {dollars(made.amount)}" if made.amount else ""
        yield Paragraph(f"On {describe_day(decision.day)}, an assessment{total} was entered against you{how} ({law}).")
        if made.amount:
            yield Callout(f"Of that assessment, {dollars(made.unpaid())} is unpaid.")
    yield Heading("Your whole account")
    yield from letter.account()
    yield from still_accruing(letter)
    yield Paragraph(letter.where_to_pay())
    if filing := pack.periods.get("court_filing"):
        fee = pack.hearings.court_costs
        costs = f", with court costs of {dollars(cents(fee.amount))}" if fee else ""
        yield Paragraph(
            f"If it is not paid, it may be filed in court once your time to appeal has ended, "
            f"and judgment may be entered against you{costs} ({letter.law(filing)})."
        )
    yield from _right_to_go_to_court(letter)


def _right_to_go_to_court(letter: Letter) -> Iterator[Block]:
    period = letter.pack.periods["court_appeal"]
    dues = [deadline.due for deadline in letter.statement.deadlines if deadline.rule == "court_appeal" and deadline.due]
    start = "this notice is mailed" if letter.deadline("court_appeal") else "the first notice of it was mailed"
    yield Heading("Your right to appeal")
    yield Callout(
        f"You may appeal this assessment to the court within {describe_span(period)} "
        f"after {start} ({letter.law(period)})." + (f" That time runs to {describe_end(dues[-1])}." if dues else "")
    )


def costs(letter: Letter) -> Iterator[Block]:
    pack, done = letter.pack, letter.earlier("AbatementCompleted")
    letter.need("abatement", done, 'no abatement was complete at that time; record "Abatement completed" first')
    law = letter.law(pack.periods.get("cost_notice") or pack.section("remediation"))
    yield from letter.opening(to_owner="cost_notice" in pack.periods)
    yield Heading("The work and its cost")
    for entry in done:
        count = counted(len(entry.fields.get("violations", ())), "violation")
        what = entry.fields.get("description", "")
        yield Paragraph(f"The {pack.name} finished abating {count} here on {spoken(day_of(entry.at))}. {what}".strip())
    total = dollars(cents(letter.fields["amount"]))
    included = ", administrative costs included," if "cost_notice" in pack.periods else ""
    due = (
        f" Pay it {letter.within('cost_payment')}.{letter.ends('cost_payment')}"
        if "cost_payment" in pack.periods
        else ""
    )
    yield Callout(f"The cost{included} is {total} ({law}).{due}")
    yield from paying_late(letter, "bill")
    if others := [party for party in letter.fields.get("parties", ()) if party != letter.party]:
        yield Paragraph(
            f"This bill also goes to {counted(len(others), 'other party', 'other parties')}. Each of you owes all of "
            "it, and whatever one pays lowers it for all."
        )
    yield Paragraph(letter.where_to_pay())
    if lien := pack.sections.get("lien"):
        yield Paragraph(
            "If you do not pay in time, or your protest fails, the cost becomes a special assessment and a lien on "
            f"the property once the time to appeal has ended ({letter.law(lien)}).",
            "strong",
        )
    yield from _right_to_protest(letter) if "cost_protest" in pack.periods else letter.right_to_appeal("charge")


def _right_to_protest(letter: Letter) -> Iterator[Block]:
    yield Heading("Your right to protest")
    yield Paragraph(
        f"You may object to the charge, or to its amount. File a written protest {letter.within('cost_protest')} "
        f"with {letter.office('appeals_to')}.{letter.ends('cost_protest')}"
    )
    if period := letter.pack.periods.get("cost_hearing"):
        yield Paragraph(
            f"A hearing will be scheduled within {describe_span(period)} after your protest arrives. "
            "You, or someone you name, may attend and say why the charge is unfair."
        )
