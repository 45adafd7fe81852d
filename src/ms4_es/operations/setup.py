"""Takes a town from nothing to a ledger that is ready to use."""

import getpass
import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from ms4_es.access.accounts import Accounts
from ms4_es.access.roles import SUPERVISOR
from ms4_es.domain.answer import Answer
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.errors import LedgerError, Problem, Refused
from ms4_es.integrity.checkpoint_schedule import schedule_for
from ms4_es.integrity.rotation import Rotation, usual_folder
from ms4_es.integrity.settings_folder import file_name_for, settings_folder
from ms4_es.law.ordinance.pack_file import built_in_packs, read_pack
from ms4_es.privacy.links import set_public_url
from ms4_es.recording import adoption
from ms4_es.recording.parse import Submission
from ms4_es.recording.pipeline import RecordFacts, record
from ms4_es.reports.office import own_letterhead
from ms4_es.session import LedgerSession
from ms4_es.settings import Settings, read_origin, read_settings
from ms4_es.store.atomic_files import new_file
from ms4_es.store.opening import exists

PUBLIC_PORT = 8001


class NewAccount(NamedTuple):
    name: str
    role: str
    password: str
    email: str | None = None


@dataclass(frozen=True)
class Setup:
    """A town's answers."""

    pack: str  # a built-in town's name, or a pack's TOML text
    letterhead: Mapping[str, str | None]  # the fields of LetterheadSet; one that is left out stays as it is
    accounts: Sequence[NewAccount]  # a new ledger needs a supervisor among them
    fiscal_year_ends: str | None = None  # a month's name; by default it stays as it is, which at first is June
    numbers: Mapping[str, str] = field(default_factory=dict)  # each series' pattern, where it is not the usual one
    url: str | None = None  # the address that staff type
    public_url: str | None = None  # the address of the public pages
    backups: Path | None = None


@dataclass(frozen=True, slots=True)
class SetupResult(Answer):
    """What a setup made."""

    town: str
    settings: str
    service: str
    key_file: str
    verifier_key: str
    backups: str
    pending: int | None  # the proposal, if the letterhead waits for a second person


def ledger_exists(location: str) -> bool:
    return exists(location)


def pack_text(pack: str) -> str:
    texts = {read_pack(text).town: text for text in built_in_packs()}
    if "\n" not in pack and pack.strip().lower() not in texts:
        fix = f"{suggestion(pack, texts)}, or give your own pack"
        raise Refused([Problem("", "town", f"there are no built-in rules for {quoted(pack)}; {fix.replace('?', '')}")])
    return texts.get(pack.strip().lower(), pack)


def settings_file(session: LedgerSession) -> Path:
    """Beside a ledger that is a file, and otherwise in the user's own settings folder."""
    if session.database.dialect == "sqlite":
        return Path(f"{session.database.label}.toml")
    return settings_folder() / f"{file_name_for(session.origin())}.toml"


def settings_of(session: LedgerSession, path: Path | None) -> Settings:
    """From the file that was named, else from the usual one. With neither, all are the defaults."""
    return read_settings(path or settings_file(session)) if path or settings_file(session).exists() else Settings()


def record_answers(session: LedgerSession, setup: Setup, path: Path | None) -> int | None:
    """All of them or none, inside the caller's write. Returns the proposal, if they need a second person."""
    _check_settings(setup, path or settings_file(session))
    town, accounts = read_pack(text := pack_text(setup.pack)).town, Accounts(session)
    if (known := session.towns(session.log.head()).get(town)) is None:
        adoption.adopt(session, text)
    elif text not in (*built_in_packs(), *(adopted.fact.pack for adopted in known.adoptions)):
        raise Refused([Problem("", "pack", f"{town} has other rules already; adopt these as an amendment first")])
    lines = own_letterhead(session, town)
    changed = not lines or any((line or None) != lines.get(name) for name, line in setup.letterhead.items())
    facts = [{"type": "LetterheadSet", **lines, **setup.letterhead}] if changed else []
    facts += [{"type": "FiscalYearSet", "ends": setup.fiscal_year_ends}] if setup.fiscal_year_ends else []
    facts += [{"type": "NumberSeriesSet", "series": name, "pattern": text} for name, text in setup.numbers.items()]
    submissions = [
        Submission(fact | {"town": town}, f"{fact['series']} numbers" if "series" in fact else "") for fact in facts
    ]
    pending = record(session, RecordFacts(submissions)).pending if submissions else None
    if setup.public_url:
        set_public_url(session, setup.public_url)
    for account in setup.accounts:
        accounts.add(*account)
    if all(account.role != SUPERVISOR for account in accounts.all()):
        raise Refused([Problem("", "account", "somebody must be a supervisor; add one")])
    return pending


def _check_settings(setup: Setup, path: Path) -> None:
    """A settings file that exists is never replaced, so an answer that differs from it would have no effect."""
    asked: dict[str, object] = {}
    for name in ("url", "public_url"):
        try:
            asked[f"server.{name}"] = (url := getattr(setup, name)) and read_origin(url)
        except ValueError as error:
            raise Refused([Problem("", name, str(error))]) from None
    if setup.backups:
        asked["backups.folder"] = folder = setup.backups.absolute()
        nearest = next(place for place in (folder, *folder.parents) if os.path.exists(place))  # noqa: PTH110
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise Refused([Problem("", "backups", f"nothing can be written in {nearest}; choose another folder")])
    if path.exists():
        settings = read_settings(path)
        for name, value in asked.items():
            if value and value != attrgetter(name)(settings):
                raise Refused([Problem("", "", f"{path} exists, and is left as it is; set {name} there")])


def make_files(session: LedgerSession, setup: Setup, path: Path | None, pending: int | None) -> SetupResult:
    """The settings, a sample service, the signing key, a first checkpoint and a first backup. It replaces no file."""
    path = (path or settings_file(session)).absolute()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    service = path.with_suffix(".service")
    for target, text in ((path, _settings_text(setup)), (service, _service_text(session, path))):
        if not target.exists():
            with new_file(target) as draft:
                draft.write_text(text, encoding="utf-8")
    settings = read_settings(path)
    schedule = schedule_for(session, settings.checkpoints.key_file, None, (), None)
    if (signed := schedule.take_one()).size is None:
        raise LedgerError(f"the ledger is set up, but no checkpoint could be signed: {signed.troubles[0]}")
    (rotation := Rotation(session, settings.backups.folder)).keep_up(schedule.key_file)
    town, key = read_pack(pack_text(setup.pack)).town, str(schedule.key_file)
    return SetupResult(town, str(path), str(service), key, schedule.verifier_key, str(rotation.folder), pending)


def _toml(value: object) -> str:
    return json.dumps(str(value), ensure_ascii=False)


def _settings_text(setup: Setup) -> str:
    url = f"url = {_toml(setup.url)}" if setup.url else '# url = "https://ms4.example.org"'
    public = "" if setup.public_url else "# "
    return f"""\
# Settings for `ms4 serve`. After a change, run `ms4 doctor`, and start the server again.

[server]
host = "127.0.0.1"
port = 8000
{url}  # what staff type, with a TLS proxy in front of that port
{public}public_port = {PUBLIC_PORT}
{public}public_url = {_toml(setup.public_url or "https://stormwater.example.org")}  # what notices print

[backups]
folder = {_toml((setup.backups or usual_folder()).absolute())}  # best on another disk than the ledger's

# [checkpoints]
# timestamp = "https://timestamps.example.org"
# witnesses = ["https://witness.example.org"]

# [mail]
# host = "smtp.example.org"
# port = 587
# sender = "stormwater@example.org"
# user = ""
# password = ""

# [single_sign_on]
# issuer = "https://sign-in.example.org"
# client_id = ""
# client_secret = ""
"""


def _service_text(session: LedgerSession, settings: Path) -> str:
    """A PostgreSQL ledger's label has no password, so the unit has none."""
    label = session.database.label
    ledger = Path(label).absolute() if session.database.dialect == "sqlite" else label
    words = (sys.executable, "-m", "ms4_es", "serve", "--ledger", ledger, "--settings", settings)
    command = " ".join(_toml(word).replace("%", "%%").replace("$", "$$") for word in words)
    return f"""\
# A sample unit for systemd. Copy it to /etc/systemd/system/ms4.service, then run: systemctl enable --now ms4

[Unit]
Description=Stormwater enforcement ledger
After=network-online.target

[Service]
User={getpass.getuser()}
ExecStart={command}
Restart=on-failure
UMask=0077
NoNewPrivileges=yes
PrivateTmp=yes

[Install]
WantedBy=multi-user.target
"""
