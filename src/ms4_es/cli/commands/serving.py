"""The command that runs the web application."""

from datetime import timedelta
from pathlib import Path

import click

from ms4_es.cli.options import common, key_file_option
from ms4_es.cli.output import say, tell
from ms4_es.cli.witness_options import every_option, parties_options


@click.command(epilog="Example: ms4 serve --port 8080")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="Default: 8000. With 0, any free port.")
@click.option("--host", default="127.0.0.1", help="The address to listen on. Default: this machine only.")
@click.option("--url", help="The address that staff type, such as https://ms4.example.org behind a TLS proxy.")
@key_file_option
@parties_options
@every_option
@common
def serve(
    port: int,
    host: str,
    url: str | None,
    key_file: Path | None,
    timestamp: str | None,
    witnesses: tuple[str, ...],
    every: timedelta | None,
    location: str,
    operator: str | None,
) -> None:
    """Run the web application and the JSON API.

    By default it prints a link that signs you in, once. With --url, or a --host that other machines can reach, people
    sign in with accounts from `ms4 user`.
    """
    from ms4_es.access.controls import CONTROLS_OFF
    from ms4_es.integrity.checkpoint_schedule import schedule_for
    from ms4_es.web.server import listen, run
    from ms4_es.web.site import Site

    with listen(host, port) as listener:
        site = Site(location, operator=operator, host=host, port=listener.getsockname()[1], url=url, key_file=key_file)
        site.ledger.start_controls_if_due()
        site.schedule = site.ledger.ask(schedule_for, key_file, timestamp, witnesses, every)
        how = "This link signs you in, and works once" if site.link else "Staff sign in at"
        tell(f"Serving {site.ledger.label} until you press Ctrl+C. {how}:")
        say(site.link or site.url)
        if not (site.link or site.secure):
            tell("Warning: without TLS, passwords and cases cross the network unencrypted. Use a TLS proxy and --url.")
        if site.accounts.all() and not site.under_controls():
            tell(f"Warning: {CONTROLS_OFF} They start by themselves once there are two supervisors.")
        elif site.link and site.under_controls():
            tell("Under controls the link only lets you read. To record, sign in with an account.")
        if site.schedule:
            site.schedule.start(tell)
        run(site, listener)
