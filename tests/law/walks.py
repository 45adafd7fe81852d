"""The walk of `tests/storm.py`, with more parties and findings of fact, under packs of several shapes."""

import random
from contextlib import suppress
from datetime import date, timedelta

from ms4_es import Ledger, LedgerError
from ms4_es.domain.catalog import FACT_TYPES, fields_of
from ms4_es.domain.zone import zone_named
from ms4_es.store import views
from tests import storm
from tests.law.facts import NORWICH, WINDSOR, changed, table
from tests.support import session_of

BEGUN = ('"ignored"', '"charged"')
PACKS = {
    "as adopted": [WINDSOR, NORWICH],
    "calendar days": [
        changed(WINDSOR, unit=('"24_hours"', '"calendar_day"'), part_period=BEGUN)
        + table("fine.cap", amount="3100.00", per="violation"),
        NORWICH + table("daily", amounts=["10.00", "20.00"]),
    ],
    "from receipt": [
        changed(
            WINDSOR,
            accrual_start=('"cure_end"', '"citation_received"'),
            appeal_stays_accrual=('"no"', '"yes"'),
            once_per_violation=("true", "false"),
        ),
        NORWICH + table("daily", amounts=["70.00"], unit="week") + table("fine.cap", amount="900.00", per="case"),
    ],
    "to inspection": [
        changed(
            WINDSOR,
            accrual_stop=('"report"', '"inspection"'),
            part_period=BEGUN,
            length=('72, unit = "hours"', '4, unit = "business_days"'),
            amounts=('["250.00"]', '["100.00", "200.00", "250.00"]'),
        ),
        NORWICH,
    ],
    "late charges": [
        pack
        + table("collections.interest", percent="7.125", on=[debt])
        + table("[collections.late_penalties]", percent="50", on=debt)
        for pack, debt in ((WINDSOR, "citation"), (NORWICH, "bill"))
    ],
}
PARTIES = [
    "NoticeServed:party=2 ReinspectionFailed CitationIssued:party=2 FinePaid:party=2",
    "NoticeServed:party=2 CitationIssued:party=2 AppealFiled:party=2 DecisionEntered:party=2",
    "AbatementCompleted CostsBilled:parties=1,2 FinePaid:party=2 FinePaid PaymentReturned:party=2 LienRecorded",
]
HEARINGS = ["FactFound FinePaid FactFound", "FactFound FactFound DecisionEntered"]
PLOTS = [
    *PARTIES,
    *HEARINGS,
    "DebtWrittenOff FinePaid PaymentReturned FineWaived",
    "InstallmentsAgreed FinePaid FinePaid",
]
FINDINGS = ("found_at", "found_at", "found_method", "happened")


class Walk(storm.Walk):
    def __init__(self, rng, case, plots, most):
        super().__init__(rng, case, later=True)
        del self.steps[most:]
        for plot in plots:
            place = rng.randint(min(4, len(self.steps)), len(self.steps))
            self.steps[place:place] = plot.split()
        if any("2" in step for step in self.steps):
            self.steps.insert(1, "PartyAdded:party=2")

    def fact(self, step, now):
        fact, rng = super().fact(step, now), self.rng
        added = [each["party"] for each in self.stored.values() if each["type"] == "PartyAdded"]
        if added and "party" in fields_of(FACT_TYPES[fact["type"]]) and "parties" not in fact and rng.random() < 0.3:
            fact.setdefault("party", rng.choice(added))
        if fact["type"] == "FactFound" and (what := rng.choice(FINDINGS)) != "found_at":
            del fact["found_at"]
            fact[what] = "no" if what == "happened" else self.value("FactFound", "method", now)
        return fact


class Walked:
    """A ledger that holds some walks, with its towns and cases."""

    def __init__(self, path, packs, seed, cases):
        self.seed, most = seed, 100 if seed else 14  # the first seed always runs, so its walks are short
        rng, self.now = random.Random(f"{packs} {seed}"), storm.START
        self.ledger = Ledger.create(path, packs=PACKS[packs], operator="storm", clock=lambda: self.now)
        for number in range(cases):
            walk = Walk(rng, f"S-{number}", [rng.choice(HEARINGS if number % 2 else PARTIES), rng.choice(PLOTS)], most)
            self.now += timedelta(hours=rng.randrange(24, 500))
            for step in walk.steps:
                self.now += timedelta(hours=rng.choice(storm.GAPS))
                with suppress(LedgerError):
                    walk.take(self.ledger, step, self.now)
        session, head = session_of(self.ledger), self.ledger.head()
        towns = session.towns(head)
        self.cases = [(case, towns[case.town]) for case in session.log.cases(session.log.case_ids(head), head)]


def in_sql_at(ledger, view, day):
    """A view's rows as they would be at the end of a day in Connecticut."""
    database, now = session_of(ledger).database, zone_named("America/New_York").through(date.fromisoformat(day))
    with database.reading():
        clock = views._DIALECTS[database.dialect]["now"]
        return database.query(views.definitions(database)[view].replace(clock, f"CAST({now} AS BIGINT)"))
