"""Says what is not ready for a town to rely on its ledger, and what to do about each thing."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from ms4_es.access.accounts import Accounts
from ms4_es.access.policy import two_person_rule_applies
from ms4_es.access.roles import READ_ONLY, SUPERVISOR
from ms4_es.domain.answer import Answer
from ms4_es.domain.wording import brief, counted, listed, sentence
from ms4_es.domain.zone import HOUR, instant_of
from ms4_es.errors import LedgerError
from ms4_es.integrity.keys import load_key
from ms4_es.integrity.rotation import EVERY, Rotation, folders_of
from ms4_es.integrity.take_checkpoint import Parties
from ms4_es.integrity.verify import default_key_file, verify
from ms4_es.operations.failures import failed_jobs
from ms4_es.operations.mail import connected
from ms4_es.operations.setup import settings_of
from ms4_es.reports import lookups
from ms4_es.reports.office import letterhead
from ms4_es.reports.projector import position_of
from ms4_es.reports.registry import projection_names, tables_of
from ms4_es.session import LedgerSession
from ms4_es.settings import Settings, is_loopback
from ms4_es.store.schema import needs_upgrade
from ms4_es.store.tables import Tables

TOKEN_WARNING_DAYS = 14


@dataclass(frozen=True, slots=True)
class Diagnosis:
    check: str
    status: Literal["ready", "note", "not_ready"]  # a note is worth knowing, and leaves the ledger ready
    message: str
    fix: str | None = None


@dataclass(frozen=True, slots=True)
class Checkup(Answer):
    ready: bool
    checks: tuple[Diagnosis, ...]


Found = Iterator[tuple[Literal["ready", "note", "not_ready"], str, str | None]]


def examine(session: LedgerSession, settings_file: Path | None) -> Checkup:
    """It changes nothing. It connects only to the mail server and the provider that the settings name."""
    found, settings = [], Settings()
    try:
        settings = settings_of(session, settings_file)
    except (LedgerError, OSError) as error:
        found.append(Diagnosis("settings", "not_ready", str(error), "Correct the settings file."))
    for name, check in _CHECKS.items():
        try:
            found += [Diagnosis(name, *result) for result in check(session, settings)]
        except (LedgerError, OSError) as error:
            cause, _, fix = str(error).rpartition("; ")
            found.append(
                Diagnosis(name, "not_ready", f"{sentence(cause or fix)}.", f"{sentence(fix)}." if cause else None)
            )
    return Checkup(all(result.status != "not_ready" for result in found), tuple(found))


def _ledger(session: LedgerSession, _: Settings) -> Found:
    database = session.database
    yield "ready", f"All {verify(session).entries:,} entries verify.", None
    if needs_upgrade(database):
        yield "not_ready", "The ledger is in an older format.", "Run `ms4 repair`."
    if database.dialect == "sqlite" and os.name == "posix" and Path(database.label).stat().st_mode & 0o007:
        yield "not_ready", "Anyone on this machine can read the ledger.", f"Run `chmod o-rwx {database.label}`."


def _towns(session: LedgerSession, _: Settings) -> Found:
    for pack in lookups.packs_today(session).values():
        if letterhead(session, pack).basis == "assumed":
            fix = f"Run `ms4 setup --town {pack.town}`, or have a supervisor set it under Settings."
            yield "not_ready", f"The address on the notices of the {pack.name} is only assumed.", fix
        else:
            yield "ready", f"The {pack.name} has its own letterhead.", None
        if (last := lookups.town(session, pack.town).calendar.last) < session.clock().toordinal() + 366:
            ends = f"The calendar of the {pack.name} ends on {brief(datetime.fromordinal(last).date())}."
            yield "not_ready", ends, "Raise holidays.through in its pack, and adopt that."


def _accounts(session: LedgerSession, settings: Settings) -> Found:
    accounts = Accounts(session)
    if all(account.role != SUPERVISOR for account in accounts.all()):
        yield "not_ready", "There is no supervisor's account.", "Run `ms4 user add NAME --role supervisor`."
    elif two_person_rule_applies(session):
        yield "ready", f"There are {counted(len(accounts.all()), 'account')}, under the two-person rule.", None
    else:
        yield "note", "Nobody checks a supervisor's waivers.", "With two supervisors, the two-person rule starts."
    unreached = [a.name for a in accounts.all() if a.role != READ_ONLY and a not in accounts.emails()]
    if settings.mail and unreached:
        yield "note", f"No mail goes to {listed(unreached)}.", "Run `ms4 user email NAME ADDRESS`."
    now = instant_of(session.clock())
    for login, ends in accounts.token_ends().items():
        if ends < now + TOKEN_WARNING_DAYS * 24 * HOUR:
            state = "has expired" if ends <= now else f"expires within {TOKEN_WARNING_DAYS} days"
            yield "note", f"The API token of {login} {state}.", "Run `ms4 user token NAME` for a new one."


def _key(session: LedgerSession, settings: Settings) -> Found:
    Parties(settings.checkpoints.timestamp, settings.checkpoints.witnesses)
    if (path := settings.checkpoints.key_file or default_key_file(session.origin())).exists():
        yield "ready", f"Packets and checkpoints are signed as {load_key(path, '').verifier_key}", None
    else:
        yield "not_ready", "There is no signing key, so packets are unsigned.", "Start `ms4 serve`, which makes one."


def _backups(session: LedgerSession, settings: Settings) -> Found:
    folders = [settings.backups.folder] if settings.backups.folder else [None, *folders_of(session)]
    last = max(filter(None, (Rotation(session, folder).latest() for folder in folders)), default=None)
    if last is None or session.clock() - last.at > EVERY + timedelta(hours=2):
        since = f"since {brief(last.at.astimezone(UTC).date())}" if last else "yet"
        yield "not_ready", f"No backup has been taken {since}.", "Start `ms4 serve`, and keep it running."
        return
    yield "ready", f"The last backup is {last.path}", None
    if session.database.dialect == "sqlite" and Path(session.database.label).stat().st_dev == last.path.stat().st_dev:
        yield "note", "Backups are on the ledger's own disk.", "Copy them elsewhere, or set backups.folder."


def _projections(session: LedgerSession, _: Settings) -> Found:
    with session.database.reading():
        head, positions = session.log.head(), Tables(session.database).positions()
    if all(position_of(table, positions) == head for table in tables_of(projection_names())):
        yield "ready", "The SQL views are current.", None
    else:
        yield "not_ready", "The SQL views are behind the log.", "Run `ms4 project`."


def _server(session: LedgerSession, settings: Settings) -> Found:
    server = settings.server
    for name, url in {"url": server.url, "public_url": server.public_url}.items():
        host = urlsplit(url).hostname or "" if url else server.host
        if not (url or "").startswith("https:") and not is_loopback(host) and (url or name == "url"):
            yield "not_ready", "Pages cross the network unencrypted.", f"Use a TLS proxy, and set server.{name}."
    for failed in failed_jobs(session):
        yield "not_ready", f"{failed.headline} On {failed.server}: {failed.cause}", "The server tries again by itself."


def _mail(_: LedgerSession, settings: Settings) -> Found:
    if settings.mail:
        with connected(settings.mail):
            pass
        yield "ready", f"The mail server {settings.mail.host} answers.", None


def _single_sign_on(_: LedgerSession, settings: Settings) -> Found:
    if settings.single_sign_on:
        from ms4_es.operations.single_sign_on import check_provider  # its libraries are slow to load

        check_provider(settings.single_sign_on)
        yield "ready", f"The provider {settings.single_sign_on.issuer} answers.", None


_CHECKS: dict[str, Callable[[LedgerSession, Settings], Found]] = {
    "ledger": _ledger,
    "towns": _towns,
    "accounts": _accounts,
    "key": _key,
    "backups": _backups,
    "projections": _projections,
    "server": _server,
    "mail": _mail,
    "single_sign_on": _single_sign_on,
}
