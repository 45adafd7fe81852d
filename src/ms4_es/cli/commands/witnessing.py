"""Commands for an outside witness, such as an auditor or a neighboring town. They need no ledger."""

from datetime import UTC, datetime
from pathlib import Path

import click

from ms4_es.cli.output import say, tell
from ms4_es.domain.wording import counted
from ms4_es.integrity.settings_folder import settings_folder


@click.group(epilog="Example: ms4 witness serve --key VERIFIER_KEY")
def witness() -> None:
    """Be an outside witness to a town's ledger. A witness sees hashes, and never a case."""


@witness.command(epilog="Example: ms4 witness serve --key VERIFIER_KEY --folder witness")
@click.option(
    "--key",
    "keys",
    metavar="VERIFIER_KEY",
    multiple=True,
    help="Witness the ledger of this key, which `ms4 checkpoint` printed. It is remembered. Repeat for more.",
)
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where its own key and all that it has cosigned are kept. Default: `witness` in your settings folder.",
)
@click.option("--name", help="The name on its cosignatures, set when its key is made. Default: a random one.")
@click.option("--port", type=click.IntRange(0, 65535), default=8100, help="Default: 8100. With 0, any free port.")
@click.option("--host", default="127.0.0.1", help="The address to listen on. Default: this machine only.")
def serve(keys: tuple[str, ...], folder: Path | None, name: str | None, port: int, host: str) -> None:
    """Cosign checkpoints by the C2SP witness protocol, and refuse a fork or a rollback.

    It prints its address, for `ms4 checkpoint --witness`, and then its own key, for `ms4 verify --witness-key`.
    """
    from ms4_es.integrity.witnesses.witness import Witness
    from ms4_es.web.server import listen, run_app
    from ms4_es.web.witness import application

    with listen(host, port) as listener:
        cosigner = Witness(folder or settings_folder() / "witness", lambda: datetime.now(UTC), keys, name)
        if not cosigner.keys:
            tell("Warning: it knows no ledger yet, so it will refuse every checkpoint. Name one with --key.")
        ledgers = counted(len(cosigner.keys), "ledger")
        tell(f"Witnessing {ledgers} in {cosigner.folder} until you press Ctrl+C. Address and key:")
        say(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        say(cosigner.signer.verifier_key)
        run_app(application(cosigner, tell), listener)
