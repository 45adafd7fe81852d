"""Seeded, unruly cases for property tests: any fact at any time, kept if the ledger accepts it."""

from datetime import datetime, timedelta

from tests.support import OPENING

START = datetime(2026, 2, 20)  # the stories run across a change of the clocks
APPROVAL = {"reason": "Made up", "approved_by": "supervisor"}


def moment(chance, days=50):
    when = START + timedelta(days=chance.randrange(days), minutes=chance.choice([0, 0, chance.randrange(240, 1440)]))
    return when.date().isoformat() if chance.random() < 0.3 else when.isoformat()


def lawful_start(chance, case, town):
    """Enough of a case for fines to run."""
    cited = {"number": "C-1", "method": chance.choice(["hand", "certified_mail"])}
    rows = [
        ("DischargeObserved", "2026-02-19T08:00", {"town": town, **OPENING}),
        ("ViolationFound", "2026-02-19T09:00", {"provision": "3-169(b)"}),
        ("NoticeServed", moment(chance, 5), {"method": chance.choice(["hand", "certified_and_first_class"])}),
        ("CitationIssued", "2026-03-03T12:00", cited | ({"amount": "333.33"} if town == "norwich" else {})),
    ]
    return [{"type": kind, "case": case, "at": at, **fields} for kind, at, fields in rows]


def any_fact(chance, case, town, serial):
    amount, later = (
        f"{chance.randrange(1, 300_000) / 100:.2f}",
        (START + timedelta(days=chance.randrange(50, 70))).date().isoformat(),
    )
    some = {"violations": chance.choice([None, ["1"], ["2"]])}
    since = START + timedelta(days=chance.randrange(40))
    kinds = {
        "NoticeServed": {"method": "hand", **some},
        "PlanSubmitted": some,
        "PlanRejected": some,
        "PlanApproved": {"until": moment(chance), **some},
        "ComplianceReported": some,
        "ReinspectionFailed": some,
        "ReinspectionPassed": some,
        "CitationIssued": {
            "number": f"C-{serial}",
            "method": "hand",
            "amount": amount if town == "norwich" else None,
            **some,
        },
        "DeliveryConfirmed": {"number": "C-1"},
        "CitationWithdrawn": {"number": "C-1", "reason": "Made up"},
        "FinePaid": {"amount": amount, "number": chance.choice([None, "C-1"])},
        "PaymentReturned": {"amount": "20.00"},
        "RefundIssued": {"amount": "10.00"},
        "FineWaived": {"amount": amount, **APPROVAL},
        "AccrualExcused": {
            "since": since.date().isoformat(),
            "until": (since + timedelta(days=3)).date().isoformat(),
            **APPROVAL,
        },
        "DemandNoticeSent": {},
        "AppealFiled": {"kind": chance.choice(["hearing", "court", "abatement_cost"])},
        "HearingScheduled": {"hearing_at": later},
        "DecisionEntered": {
            "outcome": "liable",
            **chance.choice([{"amount": amount}, {"dismissed": ["2"]}, {"daily_amount": "7.50"}]),
            "kind": "hearing",
        },
        "AssessmentNoticeSent": {},
        "JudgmentEntered": {},
        "AbatementCompleted": some,
        "CostsBilled": {"number": f"B-{serial}", "amount": amount, "method": "hand"},
        "LienRecorded": {"amount": amount},
        "CaseClosed": {},
    }
    kind = chance.choice([*kinds, "FinePaid", "FinePaid", "DecisionEntered", "ComplianceReported"])
    return {"type": kind, "case": case, "at": moment(chance), **kinds[kind]}


def any_entry(chance, towns, head, serial):
    """A fact in one of the cases, a closure, a void or a vacating."""
    case = chance.choice([*towns])
    closure = {"type": "OfficeClosed", "at": "2026-02-01", "town": towns[case], "date": moment(chance)[:10]}
    void = {"type": "EntryVoided", "at": "2026-06-01", "entry": chance.randrange(4, head + 1), **APPROVAL}
    vacating = {"type": "DecisionVacated", "case": case, "at": "2026-04-12", "entry": head, "reason": "Made up"}
    return chance.choices([any_fact(chance, case, towns[case], serial), closure, void, vacating], [12, 1, 1, 2])[0]
