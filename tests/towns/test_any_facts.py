"""Whatever happens in these towns, the one stream of postings gives what each moment's own facts give."""

import os
from datetime import timedelta
from random import Random

import pytest

from ms4_es import LedgerError
from ms4_es.domain.zone import DAY
from ms4_es.law.case_file import CaseFile
from ms4_es.law.receivables.postings import totals_of
from tests.storm import GAPS, START, Walk
from tests.support import session_of
from tests.towns.packs import PACKS

pytestmark = pytest.mark.slow

OWN = {
    "pullman": {"CitationIssued": {"daily_amount": "40"}},
    "sampleburg": {"CitationIssued": {"amount": "77.77"}},
    "templecity": {"CitationIssued": {"amount": "77.77"}},
}


def walked(rng, case, town):
    """A case's facts, less any that are impossible. Long gaps let its debts fall into arrears."""
    walk, now = Walk(rng, case), START + timedelta(days=rng.randrange(30, 300))
    walk.town = town
    for step in [*walk.steps, "CostsBilled", "FinePaid"]:
        now += timedelta(hours=rng.choice([*GAPS, 800]))
        if step.partition(":")[0] not in ("correct", "EvidenceAttached", "EntryVoided"):
            made = walk.fact(step, now)
            made |= OWN.get(town, {}).get(made["type"], {})
            made |= {"until": str(now.date() + timedelta(5))} if step == "NoticeServed" else {}
            yield walk, made
        if rng.random() < 0.05:
            agreed = {"count": 3, "first_due": str(now.date() + timedelta(9)), "approved_by": "director"}
            yield walk, {"type": "InstallmentsAgreed", "case": case, "at": str(now.date()), **agreed}


@pytest.mark.parametrize("seed", range(int(os.environ.get("MS4_TEST_SEEDS", 1))))
def test_the_stream_of_postings_agrees_with_each_moment(ledger, clock, seed):
    session, late = session_of(ledger), 0
    clock.now = START.replace(year=2035)
    for number, town in enumerate(PACKS):
        for walk, made in walked(Random(f"{town} {seed}"), case := f"S-{number}", town):
            try:
                walk.remember(made, None, ledger.import_facts([made]).entries)
            except LedgerError:
                continue
        if not walk.stored:
            continue
        with session.database.reading():
            file = CaseFile(*session.case(case, ledger.head())[:2])
        moments = {at + shift for act in file.acts for at in (act.at, act.latest) for shift in (-1, 0, 1, 40 * DAY)}
        for now in sorted(moments):
            assert totals_of(file.postings, now) == file.at(now).totals(now), (case, now)
        statement = ledger.statement(case)
        for account in ("fines", "costs"):
            assert sum(each.amount for each in statement.lines if each.account == account) == getattr(
                statement.money, account
            )
        late += statement.money.penalties + statement.money.interest
    assert late and not ledger.replay().mismatches
