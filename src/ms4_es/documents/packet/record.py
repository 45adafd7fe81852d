"""The record on appeal: the decision, the notices as served and the exhibits, bound in one run of page numbers."""

from collections.abc import Iterable, Iterator

from ms4_es.documents.notices.decision import decision
from ms4_es.documents.notices.draft import day_of, describe_end
from ms4_es.documents.notices.recorded import decision_letters, decisions_in
from ms4_es.documents.notices.stamps import stamp_in
from ms4_es.documents.packet.case import chronology_part, law_parts, money_part, timeline_part
from ms4_es.documents.packet.conduct_and_money import sides_of
from ms4_es.documents.packet.dossier import Dossier, exhibits_in
from ms4_es.documents.packet.parties import describe_parties, whose
from ms4_es.documents.packet.public import withheld_part
from ms4_es.documents.packet.rules import rules_part
from ms4_es.documents.packet.tables import dated
from ms4_es.documents.packet.tabs import Binder
from ms4_es.documents.rendering.content import (
    Blanks,
    Block,
    Callout,
    Cell,
    Column,
    Cover,
    Heading,
    Index,
    Items,
    Paragraph,
    Part,
    Tab,
    Table,
    cell,
    code,
    facts,
    small,
)
from ms4_es.domain.wording import brief, listed, plain, sentence, spoken
from ms4_es.law.statement.model import Statement, TimelineEntry
from ms4_es.media.pdf_embed import is_pdf

_NOTICES = (
    *("NoticeServed", "CitationIssued", "CitationServed", "DemandNoticeSent", "HearingScheduled"),
    *("HearingContinued", "AssessmentNoticeSent", "CostsBilled", "TerminationNoticeServed"),
)


def record_blocks(dossier: Dossier, binder: Binder) -> Iterator[Block]:
    statement, sides = dossier.statement, sides_of(dossier.statement, dossier.case)
    live = [entry for entry in sides.conduct.timeline if not entry.voided]
    decided = {entry.entry: _copies(dossier, entry) for entry in live if entry.type == "DecisionEntered"}
    served = {entry.entry: _copies(dossier, entry) for entry in live if entry.type in _NOTICES}
    filed = {copy.entry for copies in (*decided.values(), *served.values()) for copy in copies}
    yield from _cover(dossier, [entry for entry in live if entry.entry in decided])
    yield Index()
    if dossier.public:
        yield from withheld_part(dossier)
    yield from chronology_part(dossier, sides.conduct)
    yield from _decisions(dossier, binder, decided)
    yield from _notices(binder, [entry for entry in live if entry.entry in served], served)
    yield Part("Exhibits", new_page=True)
    exhibits = [entry for entry in exhibits_in(sides.conduct) if entry.entry not in filed]
    yield from binder.listed(exhibits) if exhibits else [Paragraph("The ledger holds no other exhibit on conduct.")]
    yield from timeline_part(sides.conduct)
    yield from law_parts(sides.conduct)
    yield from money_part(dossier, sides.money, binder.listed(exhibits_in(sides.money)))
    yield from rules_part(dossier)
    yield from _certificate(dossier, statement, binder)


def _cover(dossier: Dossier, decisions: list[TimelineEntry]) -> Iterator[Block]:
    statement, known = dossier.statement, spoken(dossier.known_time.replace(microsecond=0))
    title = "Record on appeal: public copy" if dossier.public else "Record on appeal"
    appeals = [entry for entry in _of_type(statement, "AppealFiled") if entry.fields["kind"] == "court"]
    dockets = dict.fromkeys(entry.fields.get("docket") for entry in statement.timeline if not entry.voided)
    yield Cover(statement.town_name, title, f"Case {statement.case}")
    yield facts(
        *describe_parties(statement),
        ("Decision", cell(*(_decided(statement, entry) for entry in decisions)) or "None is on record"),
        ("Appeal to court", cell(*(f"Filed on {spoken(day_of(appeal.at))}" for appeal in appeals))),
        ("Court docket", cell(*dockets)),
        ("As of", sentence(describe_end(statement.as_of))),
        ("Known through", f"Entry {statement.known_at} of the ledger, recorded on {known}"),
    )
    yield Paragraph(
        "The page numbers at the foot run through the whole record, the papers bound into it included. An exhibit has "
        "the number that it had at the hearing. The ledger computes and shows its working; it gives no legal "
        "advice. Whatever this record says of a time after its last entry is a forecast on those entries.",
        "small",
    )


def _of_type(statement: Statement, type_name: str) -> list[TimelineEntry]:
    return [entry for entry in statement.timeline if entry.type == type_name and not entry.voided]


def _decided(statement: Statement, entry: TimelineEntry) -> str:
    who = "The court" if entry.fields["kind"] == "court" else "The hearing officer"
    on = "" if entry.fields["kind"] in ("hearing", "court") else f" ({plain(entry.fields['kind'])})"
    vacated = [line for line in _of_type(statement, "DecisionVacated") if line.fields["entry"] == entry.entry]
    undone = f"; vacated on {brief(day_of(vacated[0].at))}" if vacated else ""
    party = f". {named}" if (named := whose(statement, entry.party)) else ""
    return f"{who}, on {brief(day_of(entry.at))}{on}: {plain(entry.fields['outcome'])}{undone}{party}"


def _copies(dossier: Dossier, entry: TimelineEntry) -> list[TimelineEntry]:
    """The PDFs kept with a notice or a decision. A decision sent later is known by its stamp."""
    return [
        line
        for line in exhibits_in(dossier.statement)
        if (line.entry in dossier.purged or is_pdf(dossier.exhibits.get(line.entry, b""), line.fields["filename"]))
        and (line.fields.get("entry") == entry.entry or _is_written(dossier, line, entry))
    ]


def _is_written(dossier: Dossier, exhibit: TimelineEntry, entry: TimelineEntry) -> bool:
    stamp = stamp_in(dossier.exhibits.get(exhibit.entry, b"")) if entry.type == "DecisionEntered" else None
    if stamp is None or "decision" not in stamp.settled:
        return False
    return bool((stamp.settled["decision"] or exhibit.fields.get("entry")) == entry.entry)


def _decisions(dossier: Dossier, binder: Binder, decided: dict[int, list[TimelineEntry]]) -> Iterator[Block]:
    statement, written = dossier.statement, decisions_in(dossier.case, dossier.town)
    entries = [entry for entry in statement.timeline if entry.entry in decided]
    yield Part("Decisions" if len(decided) > 1 else "Decision", new_page=True)
    unsent = [
        entry
        for entry in entries
        if entry.entry in written and not any(_is_written(dossier, copy, entry) for copy in decided[entry.entry])
    ]
    rows = (
        (
            cell(str(entry.entry)),
            dated(entry.at),
            cell(_decided(statement, entry), small(entry.summary)),
            cell(
                "Written out from the ledger" if entry in unsent else None,
                _describe_copies(dossier, decided[entry.entry], entry in unsent),
            ),
        )
        for entry in entries
    )
    yield _papers("Decision", rows) if entries else Paragraph("No decision is on record.")
    for entry in entries:
        copies = decided[entry.entry]
        for letter in decision_letters(dossier.case, dossier.town, entry.entry) if entry in unsent else ():
            about = small(
                f"Written out from entry {entry.entry} and what was known when it was stored. This copy is unsigned."
            )
            party = whose(statement, letter.party) or ""
            letter.pack = letter.pack.model_copy(update={"letterhead": dossier.letterheads[entry.entry]})
            yield Tab("Decision of the hearing officer", brief(day_of(entry.at)), cell(about), party)
            yield from (block for block in decision(letter) if not isinstance(block, Blanks))
        for copy in copies:
            yield from binder.tab(copy, whose(statement, entry.party))


def _notices(binder: Binder, notices: list[TimelineEntry], served: dict[int, list[TimelineEntry]]) -> Iterator[Block]:
    yield Part("Notices as served", new_page=True)
    rows = (
        (
            cell(str(notice.entry)),
            dated(notice.at),
            cell(notice.summary, small(whose(binder.dossier.statement, notice.party) or "")),
            cell(_describe_copies(binder.dossier, served[notice.entry])),
        )
        for notice in notices
    )
    yield _papers("Notice", rows) if notices else Paragraph("No notice is on record.")
    for notice in notices:
        for entry in served[notice.entry]:
            yield from binder.tab(entry, whose(binder.dossier.statement, notice.party))


def _papers(what: str, rows: Iterable[tuple[Cell, ...]]) -> Table:
    return Table((Column("Entry", 8), Column("Dated", 15), Column(what, 50), Column("Copy that follows", 27)), (*rows,))


def _describe_copies(dossier: Dossier, copies: Iterable[TimelineEntry], written_out: bool = False) -> str:
    if numbers := [str(dossier.numbers[copy.entry]) for copy in copies]:
        return f"{'Exhibits' if len(numbers) > 1 else 'Exhibit'} {listed(numbers)}"
    return "" if written_out else "None. The ledger holds no PDF of it"


def _certificate(dossier: Dossier, statement: Statement, binder: Binder) -> Iterator[Block]:
    head, missing = dossier.head, listed(map(str, sorted(binder.left_out)))
    yield Part("Custodian's certificate", new_page=True)
    yield Callout(
        "This form is unsigned. Only the keeper of the ledger can say whether it is true, and should strike out "
        "whatever is not. It is not drawn from any rule of court; the town's counsel may prefer other words."
    )
    yield Paragraph("I state that:")
    statements = (
        f"I keep the stormwater enforcement ledger of the {statement.town_name}, known as {head.origin}.",
        f"This record of case {statement.case} was made from entries 1 to {statement.known_at} of that ledger, which "
        "the town makes and keeps in the regular course of its work.",
        "The notices and exhibits in it are copies of the files kept with those entries, reduced to fit the page.",
        f"These exhibits are not reproduced, for the reasons on their pages: {missing}." if binder.left_out else None,
        "The deadlines and amounts were computed from the entries, under the rules set out here.",
    )
    yield Items(tuple(cell(statement) for statement in statements if statement), numbered=True)
    yield Blanks("", ("Signature", "Date", "Name", "Title"))
    yield Heading("Checking this record")
    yield Paragraph(
        "The root below is a hash that changes if any entry of the ledger does. The hearing packet's zip, made at "
        f"entry {statement.known_at}, has the same root, the files, and a proof of each entry."
    )
    yield facts(("Root", code(head.root.hex())), ("Checkpoint", cell(*map(code, dossier.checkpoint.splitlines()))))
