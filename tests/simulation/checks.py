"""What must hold once the faults have stopped. Each check yields what is wrong, in words."""

import json
import tempfile
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from ms4_es import Ledger, NotFound
from ms4_es.integrity.rotation import Rotation
from tests.servers import sql
from tests.simulation import desks
from tests.simulation.jobs import DAYS, DONE, REFUSED, REPORTS, SHARED_CASE, Backup, Question
from tests.support import fact

BALANCES = "SELECT case_id, balance_cents FROM ms4_v1_balances_as_of WHERE as_of = ?"


class Aftermath:
    def __init__(self, location, history):
        self.location, self.history = str(location), history

    @cached_property
    def ledger(self):
        return Ledger(self.location, operator="checker")

    @cached_property
    def entries(self):
        return [*self.ledger.entries()]

    @cached_property
    def marked(self):
        """The entries by type and mark. One that a correction made anew bears the mark of the one that it replaces."""
        found = defaultdict(list)
        for entry in self.entries[self.history.start :]:
            said = entry["fact"]
            note = None if entry["id"].startswith("online-") else said.get("note")  # the ledger wrote that note
            if not entry.get("replaces"):
                found[entry["type"], note or said.get("description") or said.get("reason")].append(entry)
        return found

    def has_file(self, content):
        try:
            return self.ledger.attachment(sha256(content).hexdigest()) == content
        except NotFound:
            return False


def acknowledged_writes_are_there(after):
    for write in after.history.writes:
        if DONE not in write.attempts:
            continue
        found = [entry for part in write.parts for entry in after.marked[part]]
        if not all(after.marked[part] for part in write.parts):
            yield f"{write.mark} ({write.facts[0]['type']}), acknowledged as entry {write.entries[0]}, is lost"
        elif not {entry["entry"] for entry in found} & set(write.entries):
            yield f"{write.mark} was acknowledged as entry {write.entries[0]}, and is entry {found[0]['entry']}"
        elif write.kind in ("record", "import"):
            for sent, entry in zip(write.facts, found, strict=False):
                if "amount" in sent and Decimal(sent["amount"]) != Decimal(entry["fact"].get("amount", 0)):
                    yield f"{write.mark} was for {sent['amount']}, and entry {entry['entry']} is not"


def nothing_is_doubled(after):
    for write in after.history.writes:
        for part in write.parts:
            if len(found := after.marked[part]) > 1:
                yield f"{part[1]} is there {len(found)} times, as entries {[entry['entry'] for entry in found]}"


def nothing_is_half_there(after):
    replaced = {(entry.get("replaces"), *entry["transaction"]) for entry in after.entries}
    purged = {each.content for each in after.history.writes if each.kind == "purge" and after.marked[each.parts[0]]}
    for write in after.history.writes:
        if not (found := [after.marked[part][0] for part in write.parts if after.marked[part]]):
            continue
        transaction, *others = {tuple(entry["transaction"]) for entry in found}
        if len(found) < len(write.parts) or others or transaction[1] > len(after.entries):
            yield f"{write.mark} has {len(found)} of its {len(write.parts)} entries, in {1 + len(others)} transactions"
        elif write.replaces and (write.replaces, *transaction) not in replaced:
            yield f"{write.mark} voided entry {write.replaces}, and nothing replaces it"
        elif write.content and after.has_file(write.content) == (write.content in purged):
            yield f"the file of {write.mark} is {'purged, and still there' if write.content in purged else 'lost'}"


def nothing_else_is_there(after):
    """Every transaction comes from a write that was sent, and was not refused at each attempt."""
    possible = [write for write in after.history.writes if set(write.attempts) - {REFUSED}]
    ours = {entry["transaction"][0] for write in possible for part in write.parts for entry in after.marked[part]}
    for entry in after.entries[after.history.start :]:
        if entry["transaction"][0] not in ours:
            yield f"entry {entry['entry']} ({entry['type']}) was refused or never sent"


def reports_from_the_public_are_there_once(after):
    """Each waits with its photo, or is a case's complaint with its photo."""
    places = defaultdict(list)
    for row in after.ledger.report("submissions", as_of="2099-12-31").to_dicts():
        review = after.ledger.submission(row["receipt"])
        place, photos = review.place, len(review.photos)
        if row["status"] == "accepted":
            place = after.entries[row["entry"] - 1]["fact"]["premises"]
            files = [entry["fact"] for entry in after.entries if entry["type"] == "EvidenceAttached"]
            photos = sum(bool(after.ledger.attachment(f["sha256"])) for f in files if f.get("entry") == row["entry"])
        places[place].append(row["receipt"])
        if photos != 1:
            yield f"the report {row['receipt']} is {row['status']}, with {photos} photos"
    for sending in after.history.sendings:
        receipts = places.pop(sending.mark, [])
        if len(receipts) > 1 or (sending.receipt and receipts != [sending.receipt]):
            yield f"{sending.mark} was given the receipt {sending.receipt}, and is stored as {receipts}"
    yield from (f"the report {receipts[0]} was never sent" for receipts in places.values())


def given_numbers_have_no_gap_or_double(after):
    cases = [entry["case"] for entry in after.entries if entry["type"] == "ComplaintReceived"]
    receipts = [entry["fact"]["receipt"] for entry in after.entries if entry["type"] == "ReceiptTaken"]
    for prefix, numbers in (("W-2026-", cases), ("WR-2026-", receipts)):
        counts = [int(number.removeprefix(prefix)) for number in numbers if number.startswith(prefix)]
        if counts != [*range(1, len(counts) + 1)]:
            yield f"the series {prefix} runs {counts}"


def the_file_is_sound(after):
    yield from unsound(after.location)


def unsound(location):
    """By the database's own word, and then by the ledger's."""
    if "://" in location:
        sql(location, "CREATE EXTENSION IF NOT EXISTS amcheck SCHEMA pg_catalog")
        indexes = "pg_class WHERE relkind = 'i' AND relnamespace = current_schema()::regnamespace"
        sql(location, f"SELECT bt_index_check(oid, true) FROM {indexes}")
    elif (found := sql(location, "PRAGMA integrity_check")) != [("ok",)]:
        yield f"SQLite finds {location} damaged: {found[0][0]}"
    Ledger(location, read_only=True).verify()


def backups_are_whole(after):
    """One that was cut short may be missing. One that exists is the start of the log, and lacks nothing earlier."""
    servers_own = [Backup(str(found.path), found.entries, done=True) for found in after.ledger.ask(Rotation).backups()]
    for backup in (*after.history.backups, *servers_own):
        if not Path(backup.path).exists():
            if backup.done:
                yield f"{backup.path} was acknowledged, and is missing"
            continue
        yield from unsound(backup.path)
        entries = [*Ledger(backup.path, read_only=True).entries()]
        if len(entries) < backup.at_least:
            yield f"{backup.path} ends at entry {len(entries)}, though {backup.at_least} had been acknowledged"
        if entries != after.entries[: len(entries)]:
            yield f"{backup.path} has entries that the ledger has not"


def reports_equal_a_replay(after):
    """The stored projections, as the faults left them and caught up, against a new ledger made from the log alone."""
    ledger, head = after.ledger, after.ledger.project()
    with tempfile.TemporaryDirectory() as folder:
        ledger.export(Path(folder, "log.jsonl"))
        replayed = Ledger.restore(Path(folder, "log.jsonl"), Path(folder, "replayed.ms4"))
        for day in (DAYS[head % (len(DAYS) - 1)], DAYS[-1]):
            for mismatch in ledger.replay(as_of=day).mismatches:
                yield f"replay finds {mismatch}"
            for question in (Question("report", name, day, head) for name in REPORTS):
                if desks.ask(ledger, replace(question, known_at=None)) != desks.ask(replayed, question):
                    yield f"the {question.name} report as of {day} differs from a replay"
            view = dict(sql(after.location, BALANCES, day))
            for row in replayed.report("balances", as_of=day, known_at=head).to_dicts():
                if view.get(row["case"], 0) != Decimal(row["balance"]) * 100:
                    yield f"the SQL view's balance of {row['case']} as of {day} differs from a replay"


def no_answer_moved(after):
    """Each is asked again at the entry that it was known at, or at that entry's time if the next one's is later."""
    times = [entry["recorded_at"] for entry in after.entries]
    if times != sorted(times):
        yield "the times of recording go backward, so what was known at a time has moved"
    purged = {entry["fact"]["entry"] for entry in after.entries if entry["type"] == "ContentPurged"}
    for number, question in enumerate(after.history.answers):
        last = question.known_at
        if number % 2 and last < len(times) and times[last - 1] < times[last]:
            question = replace(question, known_at=times[last - 1])
        answers = desks.ask(after.ledger, question)[1], question.answer
        if question.name == "timeline":
            answers = [_without_file_names(answer, purged) for answer in answers]
        if answers[0] != answers[1]:
            yield f"the {question.kind} {question.name} as of {question.as_of}, known at {question.known_at}, has moved"


def _without_file_names(timeline, purged):
    """A purge takes its file's name and caption out of the timeline at every `known_at`."""
    return [row | {"detail": None} if row["entry"] in purged else row for row in json.loads(timeline)]


def the_office_carries_on(after):
    """Nothing raised a false alarm or hung, and the ledger takes a payment with no repair."""
    yield from after.history.errors
    after.ledger.record(fact("FinePaid", "2026-03-12", SHARED_CASE, amount="0.01"), anyway=desks.ANYWAY)


CHECKS = (
    acknowledged_writes_are_there,
    nothing_is_doubled,
    nothing_is_half_there,
    nothing_else_is_there,
    reports_from_the_public_are_there_once,
    given_numbers_have_no_gap_or_double,
    the_file_is_sound,
    backups_are_whole,
    reports_equal_a_replay,
    no_answer_moved,
    the_office_carries_on,
)


def failures(location, history, checks=CHECKS):
    """What each check that failed found. One that can't be carried out has failed."""
    after, found = Aftermath(location, history), defaultdict(list)
    for check in checks:
        try:
            for failure in check(after):
                found[check.__name__].append(failure)
        except Exception as error:
            found[check.__name__].append(repr(error))
    return dict(found)
