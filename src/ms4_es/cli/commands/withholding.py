"""The commands that withhold things from documents, and release them."""

from typing import TYPE_CHECKING

import click

from ms4_es.cli.commands.recording import say_recorded
from ms4_es.cli.options import common, json_option
from ms4_es.cli.output import say, say_json, tell
from ms4_es.ledger import Ledger

if TYPE_CHECKING:
    from ms4_es.documents.withholding import Review


@click.command(epilog='Example: ms4 withhold W-2026-001 --phrase "555-0100" --reason "A home telephone number"')
@click.argument("case")
@click.option("--entry", "--exhibit", help="The id or number of an exhibit's entry. With --field, of any entry.")
@click.option("--field", help="The field of that entry, such as description.")
@click.option("--phrase", help="Words to withhold wherever they were typed in the case.")
@click.option("--reason", required=True, help="Why, with the law relied on. The public copy prints it.")
@click.option("--everywhere", is_flag=True, help="Also keep it out of packets, notices and all else that goes out.")
@click.option("--id", help="Your own id for the mark, which makes a retry safe.")
@json_option
@common
def withhold(
    case: str,
    entry: str | None,
    field: str | None,
    phrase: str | None,
    reason: str,
    everywhere: bool,
    id: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Mark an exhibit, a field or a phrase to be kept out of a case's public copy.

    `ms4 packet CASE --public` makes that copy. To lift a mark, void its entry.
    """
    with Ledger(location, operator=operator) as ledger:
        say_recorded(
            ledger,
            ledger.withhold(case, reason, entry=entry, field=field, phrase=phrase, id=id, everywhere=everywhere),
            as_json,
        )


@click.command(epilog="Example: ms4 release W-2026-001 --exhibit 12")
@click.argument("case")
@click.option("--exhibit", help="The exhibit that you looked at, by its entry's id or number.")
@click.option("--text-through", type=int, help="After a name is purged, the last entry whose text you read.")
@click.option("--id", help="Your own id for the release, which makes a retry safe.")
@json_option
@common
def release(
    case: str,
    exhibit: str | None,
    text_through: int | None,
    id: str | None,
    as_json: bool,
    location: str,
    operator: str | None,
) -> None:
    """Release an image or a PDF for a case's public copy, once you have looked at it.

    With no option, it lists the exhibits and what waits to be read. `ms4 evidence` saves a file to look at. To take a
    release back, void its entry or withhold the exhibit.
    """
    listing = exhibit is None and text_through is None
    with Ledger(location, operator=operator, read_only=listing) as ledger:
        if listing:
            _list(ledger.review(case), as_json)
            return
        say_recorded(ledger, ledger.release(case, exhibit=exhibit, text_through=text_through, id=id), as_json)
        for file in ledger.review(case).exhibits if exhibit else ():
            if file.state == "withheld" and file.released:
                tell(f"Note: the file of entry {file.entry} is released, but stays withheld. {' '.join(file.reasons)}")


def _list(review: "Review", as_json: bool) -> None:
    from ms4_es.documents.exports.tabular import aligned

    if as_json:
        say_json(review.to_dict())
        return
    rows = [
        (file.entry, file.state, file.to_parties, file.filename, file.number, " ".join(file.reasons))
        for file in review.exhibits
    ]
    headings = ("entry", "public copy", "packet", "file", "exhibit", "why")
    right = [heading in ("entry", "exhibit") for heading in headings]
    for line in aligned(headings, rows, right) if rows else ["The case has no exhibits."]:
        say(line)
    if review.unread:
        say("\nThis text could not be searched for the complainant's name, so no document holds it yet:")
        for text in review.unread:
            say(f"  Entry {text.entry}, {text.field}: {text.text}")
        say(f"Withhold whatever names the complainant. Then release the rest with --text-through {review.known_at}.")
