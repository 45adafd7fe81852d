"""The options about outside witnesses that commands share."""

from datetime import timedelta
from pathlib import Path

import click

from ms4_es.cli.options import FILE, F


def parties_options(command: F) -> F:
    """Whom to ask."""
    timestamp = click.option("--timestamp", metavar="URL", help="Ask this RFC 3161 authority for a timestamp.")
    witness = click.option(
        "--witness", "witnesses", metavar="URL", multiple=True, help="Ask this C2SP witness to cosign. Repeat for more."
    )
    return timestamp(witness(command))


def brought_options(command: F) -> F:
    """What a verifier holds, and whom the verifier trusts."""
    checkpoint = click.option(
        "--checkpoint",
        "checkpoints",
        type=click.Path(path_type=Path),
        multiple=True,
        help="A checkpoint to hold it against, or a folder of them. FILE.tsr is read with it. Repeat for more.",
    )
    key = click.option(
        "--key", "keys", metavar="VERIFIER_KEY", multiple=True, help="The key that `ms4 checkpoint` printed."
    )
    witness_key = click.option(
        "--witness-key", "witness_keys", metavar="KEY", multiple=True, help="Demand this witness's cosignature."
    )
    roots = click.option(
        "--timestamp-roots", type=FILE, help="Demand a timestamp from an authority under these root certificates (PEM)."
    )
    return checkpoint(key(witness_key(roots(command))))


def _interval(_: click.Context, __: click.Parameter, text: str | None) -> timedelta | None:
    if text is None:
        return None
    from ms4_es.settings import read_interval

    try:
        return read_interval(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


every_option = click.option(
    "--checkpoint-every",
    "every",
    metavar="INTERVAL",
    callback=_interval,
    help="Take a checkpoint this often, such as 30s, 15m or 1d. Default: 1h with --timestamp or --witness, else 1d.",
)
