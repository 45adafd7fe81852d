"""What the office is asked to do, and the record of what came of it. Every name and fact is made up."""

import random
from collections import deque
from dataclasses import dataclass, field
from datetime import timedelta
from importlib.metadata import entry_points

from tests import storm
from tests.public.visitors import photo
from tests.support import fact, windsor_cited

# The report of submissions is read from a side table, so a replay can't give it. It has a check of its own.
REPORTS = sorted({point.name for point in entry_points(group="ms4_es.projections")} - {"submissions"})
CHORES = ("verify", "project --rebuild", "repair", "purge")
SHARED_CASE = "X-1"  # every ledger starts with it, and every desk takes payments on it
DAYS = ("2024-06-30", "2024-12-31", "2026-03-31")
# What came of an attempt. A write that failed, or whose process died, may or may not have been stored.
DONE, REFUSED, FAILED, WRONG = "done", "refused", "failed", "wrong"


@dataclass
class Write:
    """Its `mark` is its id, and is also in the text of its entries, so that a double shows under any id."""

    kind: str  # record, import, correct, attach, accept or purge
    mark: str
    facts: list
    replaces: int | None = None
    changes: dict | None = None
    content: bytes = b""
    attempts: list = field(default_factory=list)
    entries: list = field(default_factory=list)  # as acknowledged

    @property
    def parts(self):
        """The type and mark of each entry that it must leave."""
        if self.kind == "correct":
            return [("EntryVoided", self.mark)]
        return [(each["type"], each["note"]) for each in self.facts]


@dataclass
class Sending:
    """A resident's report, with a photo. It waits outside the log until a write accepts it."""

    mark: str  # its place, and the id of its form
    photo: bytes
    kind: str = "send"
    attempts: list = field(default_factory=list)
    receipt: str | None = None  # as acknowledged


@dataclass
class Question:
    kind: str  # statement or report
    name: str
    as_of: str
    known_at: int | str | None
    answer: str = ""


@dataclass
class Backup:
    path: str
    at_least: int  # the last entry that had been acknowledged when it began
    done: bool = False


@dataclass
class Chore:
    command: str


@dataclass
class LongRead:
    seconds: float


@dataclass
class History:
    """All that was said to the ledger and by it, for the checks."""

    start: int  # the entries that were there before
    writes: list = field(default_factory=list)
    sendings: list = field(default_factory=list)
    answers: list = field(default_factory=list)
    backups: list = field(default_factory=list)
    errors: list = field(default_factory=list)


class Agenda:
    """Hands out jobs. Each case takes its walk's steps in order, and many cases are under way at once."""

    def __init__(self, seed, history):
        self.rng, self.history = random.Random(seed), history
        self.head, self.cases = history.start, [SHARED_CASE]
        self.retries, self.waiting, self.walking, self.opened = deque(), deque(), {}, 0

    def next(self, kinds):
        """A question, or a write of a kind that the desk can make."""
        chance = self.rng.random()
        for write in self.retries:
            if write.kind in kinds:
                self.retries.remove(write)
                return write
        if chance < 0.2:
            return self.question()
        if chance > 0.8 and "send" in kinds:
            return self.sending()
        mark = f"write-{len(self.history.writes)}"
        makers = (0.28, self.batch), (0.36, self.payment), (0.46, self.numbered), (1, self.step)
        write = next(make for below, make in makers if chance < below)(mark)
        self.history.writes.append(write)
        if write.kind not in kinds:
            self.retries.append(write)
            return self.question()
        if self.rng.random() < 0.05:  # it is sent twice at once, as by a double click
            self.retries.append(write)
        return write

    def chore(self):
        """An administrator's. Each attachment is purged by one write at most."""
        if (command := self.rng.choice(CHORES)) != "purge":
            return Chore(command)
        writes = self.history.writes
        purged = {each.content for each in writes if each.kind == "purge"}
        for attached in (each for each in writes if each.kind == "attach" and each.entries):
            if attached.content not in purged:
                mark = f"write-{len(writes)}"
                purge = {"type": "ContentPurged", "entry": attached.entries[0], "note": mark}
                writes.append(Write("purge", mark, [purge], content=attached.content))
                return writes[-1]
        return next((self.next(["purge"]) for each in self.retries if each.kind == "purge"), Chore("verify"))

    def question(self):
        rng = self.rng
        kind, names = rng.choice([("statement", self.cases), ("report", REPORTS)])
        return Question(kind, rng.choice(names), rng.choice(DAYS), rng.choice([None, None, self.head]))

    def payment(self, mark):
        amount = f"{self.rng.randint(1, 900)}.{self.rng.randrange(100):02}"
        return Write("record", mark, [fact("FinePaid", "2026-03-12", SHARED_CASE, amount=amount, id=mark, note=mark)])

    def numbered(self, mark):
        """A receipt or a new case, whose number the ledger gives."""
        receipt = {
            "type": "ReceiptTaken",
            "amount": "5",
            "payer": mark,
            "tender": "cash",
            "applied": f"{SHARED_CASE}=5",
        }
        new = self.rng.choice([receipt, {"type": "ComplaintReceived", "premises": mark}])
        return Write("record", mark, [new | {"town": "windsor", "at": "2026-03-12", "id": mark, "note": mark}])

    def sending(self):
        mark = f"report-{len(self.history.sendings)}"
        self.history.sendings.append(Sending(mark, photo(color=tuple(self.rng.randbytes(3)))))
        return self.history.sendings[-1]

    def settle_sending(self, sending, outcome, receipt):
        """Staff accept most reports that arrive, and leave the rest waiting."""
        sending.attempts.append(outcome)
        if outcome == FAILED and len(sending.attempts) < 4 and self.rng.random() < 0.85:
            self.retries.append(sending)
        elif outcome == DONE:
            sending.receipt = receipt
            if self.rng.random() < 0.8:
                self.retries.append(self.acceptance(sending))

    def acceptance(self, sending):
        complaint = {"type": "ComplaintReceived", "receipt": sending.receipt, "note": sending.mark}
        self.history.writes.append(Write("accept", sending.mark, [complaint]))
        return self.history.writes[-1]

    def batch(self, mark):
        case = f"I-{len(self.history.writes)}"
        facts = windsor_cited(case)
        facts[-1]["number"] = f"C-{case}"
        facts += [fact("FinePaid", "2026-03-12", case, amount=f"{n + 1}") for n in range(self.rng.choice([1, 5, 40]))]
        return Write(
            "import", mark, [each | dict.fromkeys(("id", "note"), f"{mark}.{n}") for n, each in enumerate(facts)]
        )

    def step(self, mark):
        if not self.waiting:
            self.opened += 1
            walk = storm.Walk(random.Random(self.rng.random()), f"S-{self.opened}", later=True)
            self.waiting.append((walk, storm.START + timedelta(days=walk.rng.randrange(1, 300))))
        walk, now = self.walking[mark] = self.waiting.popleft()
        step = walk.steps.pop(0)
        if step == "EvidenceAttached" or (walk.stored and walk.rng.random() < 0.05):
            walk.steps[:0] = [step] * (step != "EvidenceAttached")
            evidence = fact("EvidenceAttached", now.isoformat(), walk.case, note=mark)
            return Write("attach", mark, [evidence], content=walk.rng.randbytes(walk.rng.choice([100, 50_000])))
        planned, replaces, changes = walk.plan(step, now)
        if replaces:
            return Write("correct", mark, [planned], replaces, changes)
        return Write("record", mark, [planned | {"id": mark, "note": mark}])

    def settle(self, write, outcome, entries):
        """Notes an attempt. Most that end in doubt are sent again, at any desk; the rest are left in doubt."""
        write.attempts.append(outcome)
        if outcome == DONE:
            if write.entries not in ([], entries):
                self.history.errors.append(f"{write.mark} was acknowledged as {write.entries}, and then as {entries}")
            write.entries, self.head = entries, max(self.head, *entries)
        elif outcome == FAILED and len(write.attempts) < 4 and self.rng.random() < 0.85:
            self.retries.append(write)
            return
        if write.mark in self.walking:
            walk, now = self.walking.pop(write.mark)
            if outcome == DONE and write.kind == "attach":
                walk.exhibit = entries[0]
            elif outcome == DONE:
                walk.remember(write.facts[0], write.replaces, entries)
                self.cases += [walk.case] * (bool(walk.stored) and walk.case not in self.cases)
            if walk.steps:
                self.waiting.append((walk, now + timedelta(hours=walk.rng.choice(storm.GAPS))))
