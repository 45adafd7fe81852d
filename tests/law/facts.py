"""Made-up facts that the worked tests share, and short ways to read a statement."""

from ms4_es.law.ordinance.pack_file import built_in_packs
from tests.support import fact, norwich_cited, windsor_cited

WINDSOR, NORWICH = built_in_packs()
# Daily fines count from March 9, 2026 at 11:00. Once CORRECTED, the fines are $1,250: the citation and four periods.
CITED = windsor_cited()
CORRECTED = [*CITED, fact("ReinspectionPassed", "2026-03-13T12:00")]
# In Norwich, citation C-1 is for $100. The time to protest or pay a bill of April 10 runs on to Monday, May 11.
WARNED = [*norwich_cited(), fact("NoticeServed", "2026-02-26T10:00", method="hand")]
ABATED = [*WARNED, fact("AbatementCompleted", "2026-04-01T15:00")]


def changed(pack, **changes):
    """Each change is a key's old value and its new one."""
    for name, (old, new) in changes.items():
        assert f"{name} = {old}" in pack, name
        pack = pack.replace(f"{name} = {old}", f"{name} = {new}")
    return pack


def table(name, **keys):
    """One more rule for a pack."""
    keys |= {"law": "Made-up Code § 1", "basis": "text"}
    return f"\n[{name}]\n" + "".join(f"{key} = {value!r}\n" for key, value in keys.items())


def excused(since, until, at=None):
    return fact(
        "AccrualExcused", at or until, since=since, until=until, violations=["1"], reason="Storm", approved_by="manager"
    )


def passed(at, **fields):
    return fact("ReinspectionPassed", at, **fields)


def added(at, party="2", name="Example Realty LLC", role="owner", **fields):
    return fact("PartyAdded", at, party=party, name=name, role=role, **fields)


def noticed(at, method="hand", **fields):
    return fact("NoticeServed", at, method=method, **fields)


def cited(at, number, method="hand", **fields):
    return fact("CitationIssued", at, number=number, method=method, **fields)


def withdrawn(at, number="C-1"):
    return fact("CitationWithdrawn", at, number=number, reason="Issued in error")


def billed(at="2026-04-10", amount="3000", number="B-1", method="hand", **fields):
    return fact("CostsBilled", at, number=number, amount=amount, method=method, **fields)


def charged(at, amount):
    return fact("CostCharged", at, amount=amount, reason="Sampling")


def paid(at, amount, **fields):
    return fact("FinePaid", at, amount=amount, **fields)


def bounced(at, amount, **fields):
    return fact("PaymentReturned", at, amount=amount, **fields)


def refunded(at, amount, **fields):
    return fact("RefundIssued", at, amount=amount, **fields)


def waived(at, amount, **fields):
    return fact("FineWaived", at, amount=amount, reason="Hardship", approved_by="manager", **fields)


def written_off(at, amount, **fields):
    return fact("DebtWrittenOff", at, amount=amount, reason="Cannot be collected", approved_by="manager", **fields)


def agreed(at, count, first_due, **fields):
    return fact("InstallmentsAgreed", at, count=count, first_due=first_due, approved_by="manager", **fields)


def appealed(at, **fields):
    return fact("AppealFiled", at, **fields)


def decided(at, outcome="liable", **fields):
    return fact("DecisionEntered", at, outcome=outcome, **fields)


def vacated(at, entry):
    return fact("DecisionVacated", at, entry=entry, reason="No notice of the hearing")


def found(at, entry, **fields):
    return fact("FactFound", at, entry=entry, officer="Hearing officer", reason="On the testimony", **fields)


def lien(at, amount):
    return fact("LienRecorded", at, amount=amount)


def owing(seen):
    """The case's balance, and then each party's."""
    return [seen.balance, *[each["money"]["balance"] for each in seen.data["parties"]]]


def went(seen):
    """Where the payments went."""
    return [(each["charge"], each["number"], each["amount"]) for each in seen.data["allocations"]]


def lines(seen, *kinds):
    """The statement's lines of those kinds, or all."""
    return [(each["kind"], each["amount"]) for each in seen.data["lines"] if each["kind"] in kinds or not kinds]


def money(seen, *names):
    return [seen.money[name] for name in names]


def statuses(seen, rule):
    return [status for _, status in seen.all(rule)]
