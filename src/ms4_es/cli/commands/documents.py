"""Commands that make documents."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ms4_es.cli.commands.recording import field_option, given, read_attachment, say_recorded
from ms4_es.cli.options import FILE, anyway_option, common, json_option, key_file_option, when_options
from ms4_es.cli.output import FORECAST, tell, write_file
from ms4_es.documents.notices.kinds import NOTICES, NoticeKind
from ms4_es.documents.notices.stating import PAPERS, PaperKind, cases_to_gather
from ms4_es.domain.wording import listed, quoted, suggestion
from ms4_es.errors import Forbidden, Refused, Unavailable
from ms4_es.files import first_bytes
from ms4_es.integrity.verify import key_for_packets
from ms4_es.ledger import Ledger
from ms4_es.recording.outcome import describe_finding

if TYPE_CHECKING:
    from ms4_es.documents.notices.drafting import Notice

_FORMATS = {".pdf": "pdf", ".html": "html", ".htm": "html", ".zip": "zip"}
_EXAMPLES = {
    "order": '--method hand --remedy "Remove the pipe" --until 2026-04-01',
    "correction": '--method hand --remedy "Stop the discharge"',
    "citation": "--method hand",
    "hearing": '--hearing-at "2026-05-12 10:00" --place "Town Hall, Room 2"',
    "costs": "--amount 1800 --method certified_mail",
}


@click.command(epilog="Example: ms4 packet W-2026-001 --as-of 2026-03-14 --out packet.pdf")
@click.argument("case")
@click.option("--out", type=FILE, required=True, help="Where to write it: a .pdf, .html or .zip file.")
@when_options
@click.option("--reveal-complainant", is_flag=True, help="Name who complained. Otherwise the name appears nowhere.")
@click.option("--record", is_flag=True, help="Make the record on appeal: one PDF, with notices and exhibits inside.")
@click.option(
    "--public", is_flag=True, help="Make the copy for a records request. See `ms4 release` and `ms4 withhold`."
)
@key_file_option
@common
def packet(
    case: str,
    out: Path,
    as_of: str | None,
    known_at: str | None,
    reveal_complainant: bool,
    record: bool,
    public: bool,
    key_file: Path | None,
    location: str,
    operator: str | None,
) -> None:
    """Make a case's hearing packet: PDF/A, one HTML file, or a zip with exhibits and proofs.

    With no --key-file, it is signed with the key that `ms4 checkpoint` made, if there is one.
    """
    from ms4_es.documents.packet import assembly

    if record and out.suffix.lower() != ".pdf":
        raise click.UsageError("the record on appeal is one PDF; end --out with .pdf")
    if out.suffix.lower() not in _FORMATS:
        raise click.UsageError("the file's name picks the format; end --out with .pdf, .html or .zip")
    with Ledger(location, operator=operator, read_only=True) as ledger:
        key_file = ledger.ask(key_for_packets, key_file)
        asked = ledger.statement(case, as_of=as_of, known_at=known_at)
        made = ledger.ask(
            assembly.packet,
            case,
            _FORMATS[out.suffix.lower()],
            as_of=asked.as_of,
            known_at=asked.known_at,
            reveal_complainant=reveal_complainant,
            key_file=key_file,
            record=record,
            public=public,
        )
        write_file(out, made.content)
        tell(f"Wrote {out}. For the same bytes again: --as-of {asked.as_of.isoformat()} --known-at {asked.known_at}")
        tell(
            f"It is signed with the key in {key_file}." if key_file else "It is unsigned. To sign it, give --key-file."
        )
        for caution in made.cautions:
            tell(f"Note: {caution}")
        if ledger.is_forecast(asked.as_of, asked.town):
            tell(FORECAST)


def _command_for(kind: NoticeKind) -> click.Command:
    def run(
        case: str,
        out: Path,
        serve: bool,
        anyway: str | None,
        as_json: bool,
        location: str,
        operator: str | None,
        **values: Any,
    ) -> None:
        if out.suffix.lower() != ".pdf":
            raise click.UsageError("a notice is a PDF; end --out with .pdf")
        if not serve and (anyway or as_json):
            raise click.UsageError("--anyway and --json are about recording; add --serve, or leave them out")
        is_numbered = kind.series and not values["number"]
        with Ledger(location, operator=operator, read_only=not (serve or is_numbered)) as ledger:
            if serve:
                drafted = _to_serve(ledger, kind, case, given(values), out, anyway)
                write_file(out, drafted.pdf)  # first, so that a notice is never recorded and then lost
                result = ledger.record(drafted.fact, anyway=anyway, attachments=[drafted.attachment])
                say_recorded(ledger, result, as_json)
                kept_with = "proposal" if result.pending else "entry"
                but = "" if drafted.attachment.stored == drafted.pdf else ", less the party's private link"
                tell(f"Wrote {out}. The ledger keeps the same bytes with the {kept_with}{but}.")
            else:
                try:
                    drafted = ledger.notice(kind.name, case, given(values))
                except (Forbidden, Unavailable):
                    if is_numbered:
                        tell("Note: This draft must write to the ledger to hold its number. With --number it need not.")
                    raise
                write_file(out, drafted.pdf)
                tell(f"Drafted {out}, and recorded nothing. To record it, add: --at {drafted.fact['at']} --serve")
                if is_numbered:
                    tell(f"The number {drafted.fact['number']} is held for it, until `ms4 notice discard` frees it.")
                for finding in drafted.stops:
                    tell(f"Warning: --serve would be stopped. {describe_finding(finding)}")
            for caution in drafted.cautions:
                tell(f"Note: {caution}")

    params = [click.Argument(["case"]), *(field_option(spec, required=spec.required) for spec in kind.fields)]
    out = click.option("--out", type=FILE, required=True, help="Where to write the PDF.")
    serve = click.option("--serve", is_flag=True, help="Also record it as served, with this very PDF attached.")
    retry = click.option("--id", help="Your own id for the entry, which makes a retry of --serve safe.")
    example = " ".join(filter(None, [f"ms4 notice {kind.name} CASE", _EXAMPLES.get(kind.name), "--out notice.pdf"]))
    about = f"{kind.title}. Served, it is recorded as {kind.fact_type}."
    if kind.name == "decision":
        about += " With no --outcome, the decision on record is written out."
    if kind.series:
        about += " With no --number, a draft holds the town's next number until it is served."
    callback = out(serve(retry(anyway_option(json_option(common(run))))))
    return click.command(kind.name, params=params, help=about, epilog=f"Example: {example}")(callback)


def _command_for_paper(kind: PaperKind) -> click.Command:
    def run(
        case: str,
        out: Path | None,
        location: str,
        operator: str | None,
        serve: bool = False,
        anyway: str | None = None,
        as_json: bool = False,
        **values: Any,
    ) -> None:
        if out and out.suffix.lower() != ".pdf":
            raise click.UsageError("a paper is a PDF; end --out with .pdf")
        with Ledger(location, operator=operator, read_only=not serve) as ledger:
            fields = given(values)
            if serve:  # the file is written first, and only if nothing stops the filing
                fields.setdefault("at", ledger.now().replace(microsecond=0).isoformat())
                made, _ = ledger.file_assessments(case, fields, anyway=anyway, dry_run=True)
            else:
                made = ledger.notice(kind.name, case, fields)
            write_file(path := out or Path(made.attachment.filename), made.pdf)
            if serve:
                say_recorded(ledger, ledger.file_assessments(case, fields, anyway=anyway)[1], as_json)
            tell(f"Wrote {path}." if serve else f"Wrote {path}, and recorded nothing.")
            alone = kind.name == "filing" and not (serve or values["cases"])
            if alone and (others := ledger.ask(cases_to_gather, case, values["party"])):
                tell(f"Note: The same person's {listed(others)} can go in this record, for one fee. Add --cases.")
            for caution in made.cautions:
                tell(f"Note: {caution}")

    callback = click.option("--out", type=FILE, help="Where to write the PDF. Default: a name made from the case's.")(
        common(run)
    )
    if kind.name == "filing":
        serve = click.option("--serve", is_flag=True, help="Also record it as filed, in each of its cases.")
        retry = click.option("--id", help="Your own id for the entries, which makes a retry of --serve safe.")
        callback = serve(retry(anyway_option(json_option(callback))))
    params = [click.Argument(["case"]), *(field_option(spec, required=False) for spec in kind.fields)]
    example = f"Example: ms4 notice {kind.name} CASE --out {kind.name}.pdf"
    return click.command(kind.name, params=params, help=f"{kind.title}. {kind.about}", epilog=example)(callback)


def _to_serve(
    ledger: Ledger, kind: NoticeKind, case: str, fields: dict[str, Any], out: Path, anyway: str | None
) -> "Notice":
    """Recording is tried first, so that a notice that is stopped writes no file and holds no number."""
    earlier = _draft_at(out, ledger, kind, case, fields)
    notice = earlier or ledger.notice(kind.name, case, fields, hold_number=False)
    is_numbered = kind.series and "number" not in fields
    trial = notice.fact | {"number": None} if is_numbered else notice.fact  # or its new number would hide a repeat
    ledger.record(trial, anyway=anyway, attachments=[notice.attachment], dry_run=True)
    return ledger.notice(kind.name, case, fields) if is_numbered and not earlier else notice


def _draft_at(out: Path, ledger: Ledger, kind: NoticeKind, case: str, fields: dict[str, Any]) -> "Notice | None":
    """A draft of this notice that is already at --out is what was served, so it is never drafted again."""
    from ms4_es.documents.notices.drafting import as_drafted

    if not first_bytes(out).startswith(b"%PDF"):
        return None
    earlier = ledger.ask(as_drafted, kind.name, case, fields, read_attachment(out).content)
    if earlier is None:
        return None
    with suppress(Refused):
        if (fresh := ledger.notice(kind.name, case, fields, hold_number=False)).pdf == earlier.pdf:
            return fresh
    changed = f"The case has changed since {out} was drafted. That draft is what the ledger keeps as served."
    return replace(earlier, cautions=(f"{changed} Compare it with `ms4 show`, and send a new notice if need be.",))


@click.command(epilog="Example: ms4 notice discard WC-2026-004")
@click.argument("number")
@common
def discard(number: str, location: str, operator: str | None) -> None:
    """Free the number of a citation or a bill that was drafted and never served."""
    with Ledger(location, operator=operator) as ledger:
        ledger.discard_draft(number)
    tell(f"The number {number} is free, and the next one will be given it. Destroy any copy of that draft.")


class _Kinds(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*NOTICES, *PAPERS, "discard"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name == "discard":
            return discard
        if cmd_name in PAPERS:
            return _command_for_paper(PAPERS[cmd_name])
        if cmd_name not in NOTICES:
            fix = suggestion(cmd_name, self.list_commands(ctx))
            raise click.UsageError(f"there is no notice {quoted(cmd_name)}; {fix}", ctx)
        return _command_for(NOTICES[cmd_name])


@click.group(
    cls=_Kinds,
    subcommand_metavar="KIND CASE --out FILE [--FIELD VALUE]...",
    epilog=f"Example: ms4 notice citation W-2026-001 {_EXAMPLES['citation']} --out citation.pdf",
)
def notice() -> None:
    """Draft a notice, citation or other paper as a PDF. `ms4 notice KIND --help` lists its fields.

    A missing required item is named, and no notice is made. With --serve it is recorded too.
    """
