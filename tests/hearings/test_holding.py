"""What stops an act at a hearing, and what waits on the town, in every interface."""

import pytest

from ms4_es import Unlawful
from tests.documents.samples import text_of
from tests.hearings.contested import appealed, scheduled
from tests.support import fact, norwich_cited, windsor_cited

ABSENT = fact("HearingHeld", "2026-12-01T10:00", officer="Example Officer", appeared=False)
PRESENT = fact("AppearanceEntered", "2026-12-01T10:05", name="B. Sample", side="respondent", capacity="counsel")


@pytest.mark.parametrize(("first", "second"), [(ABSENT, PRESENT), (PRESENT, ABSENT)])
def test_an_appearance_beside_did_not_appear_is_stopped_in_either_order(ledger, first, second):
    ledger.import_facts([*appealed(), scheduled("2026-12-01T10:00")])
    ledger.record(PRESENT | {"name": "C. Sample", "capacity": "witness"})
    ledger.record(first)
    with pytest.raises(Unlawful, match="did not appear"):
        ledger.record(second)


def test_a_mailed_citation_waits_until_its_delivery_is_confirmed(ledger):
    *before, citation = windsor_cited()
    ledger.import_facts([*before, citation | {"method": "certified_mail"}])
    assert [task.title for task in ledger.today().lists["waiting"]] == ["Confirm the delivery, or serve it again"]
    ledger.record(fact("DeliveryConfirmed", "2026-03-13", number="C-1"))
    assert not ledger.today().lists["waiting"]


def test_a_lien_that_may_be_recorded_is_on_today(ledger):
    bill = fact("CostsBilled", "2026-04-01", number="B-1", amount="1800", method="hand")
    ledger.import_facts([*norwich_cited(), fact("AbatementCompleted", "2026-03-25"), bill])

    def liens(as_of):
        return [task for task in ledger.today(as_of=as_of).lists["town_due"] if "lien" in task.title]

    assert not liens("2026-04-02") and "bill B-1, from May" in liens("2026-12-01")[0].detail


def test_each_partys_decision_tells_its_own_part(ledger):
    ledger.import_facts(
        [
            *norwich_cited(),
            fact("PartyAdded", "2026-03-03", party="2", name="Fictional Paving", role="contractor"),
            fact("AppealFiled", "2026-03-05"),
            fact("AbatementCompleted", "2026-03-25"),
            fact("CostsBilled", "2026-04-01", number="B-1", amount="1800", method="hand", parties="1,2"),
            fact("AppealFiled", "2026-04-05", kind="abatement_cost", party="2"),
        ]
    )
    for fields in ({"kind": "hearing"}, {"kind": "abatement_cost"}):
        notice = ledger.notice("decision", "X-1", {"at": "2026-05-01", "outcome": "liable", **fields})
        ledger.record(notice.fact, attachments=[notice.attachment])
        if fields["kind"] == "hearing":
            assert "protested" not in text_of(notice.pdf)
    first, second = text_of(notice.pdf).split("Date signed")[:2]
    assert "Fictional Paving, who shares the bill, protested" in first and "the respondent protested" in second


def test_a_step_on_the_costs_ends_no_wait_on_the_citation_nor_the_other_way_round(ledger):
    def waiting():
        return {row["what"] for row in ledger.report("waiting").to_dicts()}

    bill = fact("CostsBilled", "2026-04-01", number="B-1", amount="1800", method="certified_mail")
    heard = [fact("AppealFiled", "2026-03-05"), fact("DecisionEntered", "2026-04-02", outcome="liable")]
    ledger.import_facts([*norwich_cited(), fact("AbatementCompleted", "2026-03-25"), bill, *heard])
    assert waiting() == {"delivery_unconfirmed", "assessment_unsent"}
    protest = fact("AppealFiled", "2026-04-10", kind="abatement_cost")
    ledger.import_facts([protest, fact("DecisionEntered", "2026-05-01", kind="abatement_cost", outcome="liable")])
    assert waiting() == {"assessment_unsent"}
