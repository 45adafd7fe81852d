"""Seeded, made-up cases in both towns, of about ten facts each."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random
from typing import Any

Fact = dict[str, Any]
FIRST, LAST = datetime(2019, 1, 7), datetime(2024, 6, 30)  # when cases open; all have run their course a year later
_NOTHING_DEPENDS_ON = ("ComplianceReported", "FinePaid", "SampleTaken")


class Story:
    def __init__(self, number: int, random: Random) -> None:
        self.number, self.random = number, random
        self.now = FIRST + timedelta(days=random.randrange((LAST - FIRST).days))
        self.facts: list[tuple[datetime, Fact]] = []  # each after the time at which it is entered

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def then(self, least: int, most: int, kind: str, *, timed: bool = True, **fields: Any) -> None:
        day = self.now + timedelta(days=self.random.randint(least, most))
        self.now = day.replace(hour=self.random.randint(8, 16), minute=self.random.randrange(60))
        late = self.random.randint(20, 90) if kind in _NOTHING_DEPENDS_ON and self.chance(0.1) else 0
        at = self.now.isoformat(timespec="minutes") if timed else self.day(0)
        fact = {"type": kind, "case": f"C-{self.number:06}", "at": at, **fields}
        self.facts.append((self.now + timedelta(days=late), fact))

    def day(self, later: int) -> str:
        return (self.now + timedelta(days=later)).date().isoformat()

    def open(self, town: str) -> None:
        about: Fact = {
            "town": town,
            "premises": f"{self.number} Example Road",
            "respondent": f"Example {self.number} LLC",
        }
        if self.chance(0.6):
            self.then(0, 0, "ComplaintReceived", description="Cloudy water at the outfall", **about)
            about = {}
        self.then(1, 3, "DischargeObserved", category=self.random.choice(["sewage", "oil", "wash_water"]), **about)
        if self.chance(0.2):
            self.then(1, 1, "ViolationFound", provision="3-169(b)" if town == "windsor" else "21-140")
        if self.chance(0.6):
            self.then(1, 2, "SampleTaken", parameter="E. coli", result=f"{self.random.randrange(9000)} MPN/100 mL")

    def cite(self, **fields: Any) -> None:
        number, mailed = f"CIT-{self.number}", self.chance(0.4)
        self.then(1, 2, "CitationIssued", number=number, method="certified_mail" if mailed else "hand", **fields)
        if mailed:
            self.then(2, 5, "DeliveryConfirmed", timed=False, number=number)

    def pay(self, *amounts: int) -> None:
        for index, amount in enumerate(amounts):
            self.then(3, 25, "FinePaid", timed=False, amount=f"{amount}.00", receipt=f"R-{self.number}-{index}")

    def windsor(self) -> None:
        self.open("windsor")
        self.then(1, 3, "NoticeServed", method="hand" if self.chance(0.7) else "certified_and_first_class")
        if self.chance(0.15):
            self.then(1, 2, "PlanSubmitted")
            self.then(1, 2, "PlanApproved", until=self.day(8))
        if self.chance(0.12):
            self.then(10, 12, "ReinspectionPassed")
            self.then(1, 5, "CaseClosed", timed=False)
            return
        self.then(10, 12, "ReinspectionFailed")
        self.cite()
        if self.chance(0.93):  # the rest accrue for years
            self.then(1, 20, "ComplianceReported")
            self.then(1, 3, "ReinspectionPassed")
        if self.chance(0.25):
            self.then(15, 30, "DemandNoticeSent", timed=False)
            self.then(2, 9, "AppealFiled", timed=False)
            self.then(2, 9, "HearingScheduled", timed=False, hearing_at=self.day(27))
            self.then(20, 20, "DecisionEntered", outcome="liable", amount="1500.00")
            self.then(1, 3, "AssessmentNoticeSent", timed=False)
        self.pay(*[250, 500, 750][: self.random.randint(1, 3)])

    def norwich(self) -> None:
        self.open("norwich")
        self.then(1, 9, "SourceConfirmed", timed=False)
        self.then(1, 3, "NoticeServed", method="hand")
        self.cite(amount="250.00", until=self.day(20))
        if self.chance(0.3):
            self.then(25, 40, "AbatementCompleted")
            self.then(5, 28, "CostsBilled", timed=False, number=f"B-{self.number}", amount="3200.00", method="hand")
            self.then(36, 50, "LienRecorded", timed=False, amount="3200.00")
            self.pay(250, 1200)
        else:
            self.then(5, 25, "ReinspectionPassed")
            self.pay(250)
            self.then(1, 5, "CaseClosed", timed=False)


def facts(count: int, seed: int = 4) -> list[tuple[datetime, Fact]]:
    """Exactly `count` facts in the order in which they are entered, so that cases interleave and some come late."""

    def stories() -> Iterator[tuple[datetime, Fact]]:
        random = Random(seed)
        for number in range(1, count + 1):
            story = Story(number, random)
            story.windsor() if story.chance(0.6) else story.norwich()
            yield from story.facts

    return sorted((dated for dated, _ in zip(stories(), range(count), strict=False)), key=lambda dated: dated[0])


def long_case(count: int) -> Iterator[Fact]:
    """One violation, cited again and again. Each failed check contradicts a report, and so reaches back."""
    opening = {"town": "windsor", "premises": "1 Example Road", "respondent": "Example LLC"}
    steps: list[Fact] = [{"type": "DischargeObserved", **opening}, {"type": "NoticeServed", "method": "hand"}]
    for turn in range(count // 10):
        steps += [
            *({"type": "NoteAdded", "note": f"Call {turn}.{number}"} for number in range(3)),
            {"type": "ReinspectionFailed"},
            {"type": "CitationIssued", "number": f"C-{turn}", "method": "certified_mail"},
            {"type": "DeliveryConfirmed", "number": f"C-{turn}"},
            *({"type": "FinePaid", "amount": "100.00", "receipt": f"R-{turn}-{number}"} for number in range(2)),
            {"type": "SampleTaken", "parameter": "E. coli"},
            {"type": "ComplianceReported"},
        ]
    for day, step in enumerate(steps[:count]):
        yield {"case": "LONG", "at": (FIRST + timedelta(days=day, hours=10)).isoformat(), **step}
