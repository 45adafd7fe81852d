"""The journal in the syntax that hledger and Ledger share."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from urllib.parse import quote

from ms4_es.accounting.journal import JournalLines
from ms4_es.domain.wording import plain, sentence
from ms4_es.errors import Problem, Refused
from ms4_es.reports.projection import Report, Row

# Other marks start comments, tags, dates or expressions there.
_MEANINGFUL = re.compile(r"[^\w ./&'-]|(?<= ) ")


@lru_cache(maxsize=4096)
def _text(value: str) -> str:
    return _MEANINGFUL.sub(lambda found: quote(found[0], safe=""), value)


def _account(name: str, code: str) -> str:
    return name if code == name else f"{_text(code)}:{name}"


def _heading(id: str, dates: str, description: str, tags: dict[str, object]) -> str:
    code = ":".join(map(_text, id.split(":")))
    notes = "".join(f"    ; {name}: {_text(str(value))}\n" for name, value in tags.items() if value)
    return f"\n{dates} ({code}) {description}\n{notes}"


def _in_detail(rows: list[Row]) -> list[str]:
    texts = []
    for id, booked, effective, case, town, account, debit, credit, entry, prior, code, kind, party, receipt in rows:
        line = f"    {_account(account, code):<24}  ${debit - credit}\n"
        if debit:
            description = sentence(plain(kind)) + (f" {_text(case or receipt)}" if case or receipt else "")
            tags = {"town": town, "case": case, "party": party, "receipt": receipt, "entry": entry}
            dates = f"{booked}" if booked == effective else f"{booked}={effective}"
            line = _heading(id, dates, description, tags | {"prior_period": prior and "true"}) + line
        texts.append(line)
    return texts


def _by_month(report: Report) -> Iterator[str]:
    for (id, booked, town, prior), own in groupby(
        report.to_dicts(), itemgetter("id", "booked", "town", "prior_period")
    ):
        description = "Corrections to closed months" if prior else "The month's postings"
        yield _heading(id, booked, description, {"town": town, "prior_period": prior and "true"})
        for row in own:
            amounts = [amount for amount in (row["debit"], f"-{row['credit']}") if amount.strip("-0.")]
            yield from (f"    {_account(row['account'], row['code']):<24}  ${amount}\n" for amount in amounts)


def plain_text_books(report: Report) -> Iterator[str]:
    if report.name not in ("journal", "journal-summary"):
        raise Refused([Problem("", "format", "only journal and journal-summary have that format; use csv")])
    yield f"; {report.title}, as of {report.as_of.isoformat()}, on what was known at entry {report.known_at}\n"
    yield from report.rows.written(_in_detail) if isinstance(report.rows, JournalLines) else _by_month(report)
