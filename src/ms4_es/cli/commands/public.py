"""Commands for parties' links, and for what the public sends."""

from pathlib import Path

import click

from ms4_es.cli.commands.recording import say_recorded
from ms4_es.cli.options import FILE, anyway_option, common, json_option
from ms4_es.cli.output import say, say_json, tell, write_file
from ms4_es.domain.wording import spoken, violations_named
from ms4_es.ledger import Ledger


@click.command(epilog="Example: ms4 link W-2026-001 --party 2")
@click.argument("case")
@click.option("--party", metavar="ID", help="Whose page. Default: party 1.")
@click.option("--revoke", is_flag=True, help="End the link for good. Later notices print a new one.")
@common
def link(case: str, party: str | None, revoke: bool, location: str, operator: str | None) -> None:
    """Print or revoke the private link to a party's own page.

    Anyone who has the link can see what that party owes, and write in their name. Until `ms4 serve --public-url` has
    set the public address, only the link's path is printed.
    """
    with Ledger(location, operator=operator) as ledger:
        if revoke:
            entry = ledger.revoke_link(case, party=party).entries[0]
            say(f"The link is revoked, by entry {entry}. For the new one, run this again without --revoke.")
        else:
            say(ledger.link(case, party=party))


@click.group(epilog="Example: ms4 submission accept 4821-7730-1962")
def submission() -> None:
    """Read, accept or refuse what the public sent. `ms4 report submissions` lists it all.

    Each is named by the number on its sender's receipt.
    """


@submission.command(epilog="Example: ms4 submission show 4821-7730-1962 --photo 1 --out photo.jpg")
@click.argument("receipt")
@click.option("--photo", type=click.IntRange(1, 99), metavar="NUMBER", help="Save this photo, with --out.")
@click.option("--out", type=FILE, help="Where to write the photo.")
@json_option
@common
def show(receipt: str, photo: int | None, out: Path | None, as_json: bool, location: str, operator: str | None) -> None:
    """Print what was sent, without a resident's name."""
    from ms4_es.public import deciding

    if bool(photo) != bool(out):
        raise click.UsageError("--photo and --out go together; give both, or neither")
    with Ledger(location, operator=operator, read_only=True) as ledger:
        review = ledger.submission(receipt)
        if photo and out:
            write_file(out, ledger.ask(deciding.photo, receipt, photo)[0])
            tell(f"Wrote {out}.")
    if as_json:
        say_json(review.to_dict())
        return
    sent = review.submission
    lines = {
        "Sent": spoken(sent.sent),
        "From": f"party {sent.party} in case {sent.case}" if sent.party else f"a resident, to {sent.town}",
        "Status": sent.status + (f", in entry {sent.entry}" if sent.entry else ""),
        "Reason": sent.reason,
        "About": review.violations and violations_named(review.violations),
        "Place": review.place,
        "Photos": sent.photos,
        "Hash": sent.sha256,
    }
    say(f"{sent.title}, receipt {sent.receipt}")
    say("\n".join(f"  {label:8}{value}" for label, value in lines.items() if value))
    if review.words:
        say(f"\n{review.words}")


@submission.command(epilog="Example: ms4 submission accept 4821-7730-1962")
@click.argument("receipt")
@click.option("--case", help="For a resident's report: its case. Default: a new one, with the next number.")
@click.option("--place", help="For a resident's report: the place, as the ledger should have it.")
@click.option("--words", help="For a resident's report: what was seen, as the ledger should have it.")
@anyway_option
@json_option
@common
def accept(receipt: str, as_json: bool, location: str, operator: str | None, **options: str | None) -> None:
    """Record it as a fact, with its photos. The fact is dated when it was sent."""
    with Ledger(location, operator=operator) as ledger:
        say_recorded(ledger, ledger.accept_submission(receipt, **options), as_json)


@submission.command(epilog='Example: ms4 submission refuse 4821-7730-1962 --reason "It is about another address"')
@click.argument("receipts", nargs=-1, required=True)
@click.option("--reason", required=True, help="Why. The sender sees it, and it stays in the log.")
@common
def refuse(receipts: tuple[str, ...], reason: str, location: str, operator: str | None) -> None:
    """Refuse one or more, with a reason."""
    with Ledger(location, operator=operator) as ledger:
        for receipt in [ledger.submission(receipt).submission.receipt for receipt in receipts]:
            say(f"{receipt} is refused, by entry {ledger.refuse_submission(receipt, reason=reason).entries[0]}.")
