"""The command that runs the web application."""

from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import Any

import click

from ms4_es.cli.options import common, key_file_option, settings_option
from ms4_es.cli.output import say, tell
from ms4_es.cli.witness_options import every_option, parties_options
from ms4_es.ledger import Ledger


@click.command(epilog="Example: ms4 serve --port 8080")
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8000. With 0, any free port.")
@click.option("--host", help="The address to listen on. Default: this machine only.")
@click.option("--url", help="The address that staff type, such as https://ms4.example.org behind a TLS proxy.")
@click.option("--public-port", type=click.IntRange(0, 65535), help="Also serve the public pages, alone, on this port.")
@click.option("--public-url", help="Their address, which notices then print. The ledger keeps it. '' removes it.")
@key_file_option
@parties_options
@every_option
@settings_option
@common
def serve(
    key_file: Path | None,
    timestamp: str | None,
    witnesses: tuple[str, ...],
    every: timedelta | None,
    settings: Path | None,
    location: str,
    operator: str | None,
    **listening: Any,
) -> None:
    """Run the web application and the JSON API. It also backs up, signs checkpoints and sends mail.

    By default it prints a link that signs you in, once. With --url, or a --host that other machines can reach, people
    sign in with their accounts. An option takes the place of the same setting in the settings file.
    """
    from ms4_es.access.controls import CONTROLS_OFF
    from ms4_es.operations.setup import settings_of
    from ms4_es.privacy.links import set_public_url
    from ms4_es.web.public.process import serving_the_public
    from ms4_es.web.server import listen, run
    from ms4_es.web.site import Site

    signing = {"key_file": key_file, "timestamp": timestamp, "witnesses": witnesses or None, "every": every}
    with Ledger(location, operator=operator) as ledger:
        chosen = ledger.ask(settings_of, settings).overridden(server=listening, checkpoints=signing)
    server = chosen.server
    with listen(server.host, server.port) as listener, ExitStack() as stack:
        port = listener.getsockname()[1]
        site = Site(location, operator=operator, host=server.host, port=port, url=server.url, settings=chosen)
        site.ledger.start_controls_if_due()
        site.upkeep.prepare()
        public = None
        if server.public_port is not None:
            public = stack.enter_context(listen(server.host, server.public_port, "--public-port"))
        if (server.public_url or "").strip().lower().rstrip("/") == site.url:
            raise click.UsageError("the public pages need an address of their own; change --public-url or --url")
        printed = site.ledger.ask(set_public_url, server.public_url) if public or server.public_url is not None else ""
        how = "This link signs you in, and works once" if site.link else "Staff sign in at"
        tell(f"Serving {site.ledger.label} until you press Ctrl+C. {how}:")
        say(site.link or site.url)
        if not (site.link or site.secure):
            tell("Warning: without TLS, passwords and cases cross the network unencrypted. Use a TLS proxy and --url.")
        if site.accounts.all() and not site.under_controls():
            tell(f"Warning: {CONTROLS_OFF} They start by themselves once there are two supervisors.")
        elif site.link and site.under_controls():
            tell("Under controls the link only lets you read. To record, sign in with an account.")
        if public:
            stack.enter_context(serving_the_public(location, public, tell))
            host = f"[{server.host}]" if ":" in server.host else server.host
            notices = f"Notices print {printed}." if printed else "Notices print no link until you give --public-url."
            tell(f"The public pages are at http://{host}:{public.getsockname()[1]}/ on this machine. {notices}")
        if printed.startswith("http:"):
            tell("Warning: without TLS, parties' links cross the network unencrypted. Give an https:// --public-url.")
        stack.enter_context(site.upkeep.running(tell))
        run(site, listener)
