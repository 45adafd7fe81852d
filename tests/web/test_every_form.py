"""Each type's forms are sent as a browser sends them: to preview it, record it, correct it and void it."""

import random
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from ms4_es import LedgerError
from ms4_es.web.forms.fields import split_when
from tests import storm
from tests.support import fact, session_of
from tests.web.filling import Filled
from tests.web.office import NAMES

WORDS = 'A "second" <b>line</b> &amp;\r\nmore'
PARTS = 6  # each has a ledger of its own, since a long case is slow
FORERUNNERS = [
    fact("PartyAdded", "2026-03-11", party="2", name="Other Paving", role="contractor"),
    fact("SpillDiscovered", "2026-03-11", hazardous="yes"),
    fact("RequirementImposed", "2026-03-11", requirement="monitoring"),
    fact("AccessSuspended", "2026-03-11", reason="Danger"),
    fact("CompensatoryActionOrdered", "2026-03-11", description="Mark the drains"),
    fact("AppealFiled", "2026-03-12"),
    fact("HearingScheduled", "2026-03-13", hearing_at="2026-04-10T10:00"),
    fact("FinePaid", "2026-03-13", amount="100", number="C-1"),
]
FITTING = {"at": "2026-03-19 10:15", "amount": "100", "violations": ["1"], "requirement": "monitoring", "entry": "8"}
FITTING |= {"town": "windsor", "ends": "june", "method": "hand", "applied": "X-1=100 party 1", "note": WORDS}


def made_up(name):
    walk = storm.Walk(random.Random(name), "X-1")
    walk.stored = {7: {"type": "CitationIssued", "number": "C-1"}}
    made = walk.fact(name, datetime(2026, 3, 19, 14, tzinfo=UTC))
    return made | {field: FITTING[field] for field in FITTING if field in made or field == "note"}


def typed_into(form, fields):
    typed = {"party": ["1"]} if "party" in form.options and "type" in fields else {}
    for name in fields.keys() & form.values.keys():
        value = fields[name]
        if f"{name}_time" in form.values:
            typed[name], typed[f"{name}_time"] = ([part] for part in split_when(value))
        elif name == "at":
            typed[name] = [value[:10]]
        elif name in form.options:
            chosen = value if isinstance(value, list) else [{"yes": "true", "no": "false"}.get(value, value)]
            typed[name] = [option for option in chosen if option in form.options[name]] or form.options[name][-1:]
        else:
            typed[name] = [", ".join(value) if isinstance(value, list) else value]
    return typed


def carried_out(client, supervisor, address, fields):
    """Whether the form was recorded, after a preview, and with a reason and an approval if it needed them."""
    page = client.get(address)
    assert page.status_code < 500, address
    if page.status_code != 200:
        return False
    form = Filled(page)
    typed = typed_into(form, fields)
    for do in ("preview", "record", "record"):
        answer = form.send(client, do, **typed, **({"_anyway": "It did happen"} if "_anyway" in form.values else {}))
        assert answer.status_code < 500, address
        if answer.status_code == 303:
            break
        form = Filled(answer)
        assert {name: form.values.get(name) for name in typed} == typed, address
    else:
        return False
    result = supervisor.get(answer.headers["location"])
    assert result.status_code == 200, address
    if answer.headers["location"].startswith("/approvals/"):
        assert Filled(result).send(supervisor, "approve", _anyway="It did happen").status_code == 303, address
    return True


def last_of(ledger, name, after):
    numbers = [entry["entry"] for entry in ledger.entries(after=after) if entry["type"] == name]
    return session_of(ledger).entry(numbers[-1]) if numbers else None


@pytest.mark.slow
@pytest.mark.parametrize(("role", "start"), [*(("clerk", start) for start in range(PARTS)), ("supervisor", 1)])
def test_no_form_fails_or_loses_what_was_typed_or_changes_what_was_not_touched(office, supervisor, role, start):
    """A supervisor's forms differ little from a clerk's, so a sample of them will do."""
    ledger, client, voided = office.ledger, office.signed_in(role), []
    ledger.import_facts(FORERUNNERS)
    names = [name for name in storm.TYPES | storm.LATER if name not in ("EntryVoided", "EvidenceAttached")]
    grounds, names = {"_reason": WORDS, "_approved_by": "finance"}, names[start::PARTS]
    for name in names:
        made, head = made_up(name), ledger.head()
        about = "case=X-1" if "case" in made else "town=windsor"
        if name == "ReceiptTaken" or not carried_out(client, supervisor, f"/record/{name}?{about}", made):
            try:
                ledger.record(made, anyway="It did happen")
            except LedgerError:
                continue
        old = last_of(ledger, name, head)
        carried_out(client, supervisor, f"/entries/{old.entry}/correct", grounds | {"note": "Corrected"})
        new = last_of(ledger, name, head)
        same = {field: getattr(old.fact, field, None) for field in ("note", "complainant") if hasattr(old.fact, field)}
        assert replace(new.fact, **same) == old.fact
        voided += [name] * carried_out(client, supervisor, f"/entries/{new.entry}/void", grounds)
        assert client.get(f"/entries/{new.entry}").status_code == 200
    assert len(voided) > len(names) / 2, {*names} - {*voided}


def test_a_complaint_can_be_corrected_once_its_name_is_purged(office, supervisor):
    complaint = fact("ComplaintReceived", "2026-03-11", complainant="Zelda Quimby", description="Sods")
    [number] = office.ledger.record(complaint).entries
    office.ledger.on_the_web(NAMES["supervisor"]).purge(number, reason="It was asked for", approved_by="counsel")
    fields = {"description": "Suds", "_reason": "A slip", "_approved_by": "finance"}
    assert carried_out(supervisor, supervisor, f"/entries/{number}/correct", fields)
    corrected = last_of(office.ledger, "ComplaintReceived", number).fact
    assert (corrected.description, corrected.complainant) == ("Suds", None)
