"""The settings file: where the server listens, where backups go, and how it reaches mail and single sign-on.

What the town decides, such as its letterhead, is in the ledger instead. No outside address is built in.
"""

import os
import re
from collections.abc import Mapping
from datetime import timedelta
from email.errors import MessageError
from email.headerregistry import Address
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from ms4_es.domain.toml_text import read_toml
from ms4_es.domain.wording import quoted, suggestion
from ms4_es.errors import LedgerError, Problem, Refused
from ms4_es.files import open_file

SIZE_LIMIT = 2**16  # bytes
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def read_origin(url: str) -> str:
    """A site's address, as a browser would write it. Raises ValueError."""
    try:
        parts = urlsplit(url.strip().lower().rstrip("/"))
        default_port = {"http": 80, "https": 443}[parts.scheme]
        is_host = parts.hostname and parts.port != 0 and re.fullmatch(r"[\w.:\[\]-]+", parts.netloc)
        if is_host and not (parts.path or parts.query or parts.fragment):
            return f"{parts.scheme}://{parts.netloc.removesuffix(f':{default_port}')}"
    except (KeyError, ValueError):
        pass
    raise ValueError(f"{quoted(url)} is no site's address; write it as https://ms4.example.org, with no path")


def read_email(text: str) -> str:
    """Raises ValueError."""
    try:
        if len(text) <= 254 and (address := Address(addr_spec=text.strip())).username and address.domain:
            return address.addr_spec
    except (ValueError, IndexError, AttributeError, MessageError):
        pass
    raise ValueError(f"{quoted(text)} is no email address; give one such as clerk@example.org")


def read_interval(text: object) -> timedelta:
    """Raises ValueError."""
    found = re.fullmatch(r"([1-9][0-9]{0,5}) ?([smhd])", str(text).strip().lower())
    if not found or (every := timedelta(**{_UNITS[found[2]]: int(found[1])})) > timedelta(days=31):
        raise ValueError("give a whole number and s, m, h or d, such as 30m, up to 31d")
    return every


def _issuer(url: str) -> str:
    parts = urlsplit(url)
    if re.search(r"[^!-~]|[@?#{}]|/\.well-known/", url) or parts.port == 0:
        raise ValueError("give only the issuer's address, with no spaces, braces, password, query or /.well-known part")
    if not parts.hostname or parts.scheme not in (("http", "https") if is_loopback(parts.hostname) else ("https",)):
        raise ValueError(f"{quoted(url)} is no issuer; give the https:// address from your provider")
    # Entra ID's issuers for many organizations, and for personal accounts, by name and by id.
    for shared in ("common", "organizations", "consumers", "9188040d-6c67-4c5b-b112-36a304b66dad"):
        if parts.path.lower().split("/")[1:2] == [shared]:
            raise ValueError(f"{quoted(shared)} lets in people from outside the town; use your own tenant's id")
    return url


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    try:
        return Path(info.context or "") / path.expanduser()
    except RuntimeError:
        raise ValueError(f"there is no home folder {path.parts[0]}; write the whole path") from None


def _certificates(path: Path) -> Path:
    import ssl

    if not path.is_file():
        raise ValueError(f"there is no file {path}; check the path")
    try:
        ssl.create_default_context(cafile=path)
    except OSError:
        raise ValueError(f"no certificate can be read from {path}; give a PEM file") from None
    return path


Text = Annotated[str, Field(min_length=1, max_length=500)]
Port = Annotated[int, Field(ge=0, le=65535)]
Origin = Annotated[str, AfterValidator(read_origin)]
Place = Annotated[Path, AfterValidator(_beside_the_file)]
Certificates = Annotated[Place, AfterValidator(_certificates)]  # roots to trust, in place of this machine's own


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Server(Section):
    host: Text = "127.0.0.1"
    port: Port = 8000
    url: Origin | None = None
    public_port: Port | None = None
    public_url: Origin | None = None


class Backups(Section):
    folder: Place | None = None


class Checkpoints(Section):
    key_file: Place | None = None
    timestamp: Text | None = None
    witnesses: tuple[Text, ...] = ()
    every: Annotated[timedelta, BeforeValidator(read_interval)] | None = None


class Mail(Section):
    host: Text
    sender: Annotated[str, AfterValidator(read_email)]
    port: Port = 587
    security: Literal["starttls", "tls", "none"] = "starttls"
    user: Text | None = None
    password: SecretStr | None = None
    certificates: Certificates | None = None
    hour: Annotated[int, Field(ge=0, le=23, strict=True)] = 7  # when the day's work is sent, in the town's time

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if (self.user is None) != (self.password is None):
            raise ValueError("user and password go together; give both, or neither")
        if self.security == "none" and not is_loopback(self.host):
            raise ValueError('security = "none" is only for a mail server on this machine; use "starttls" or "tls"')
        return self


class SingleSignOn(Section):
    issuer: Annotated[Text, AfterValidator(_issuer)]
    client_id: Text
    client_secret: SecretStr
    name: Text = "your work account"  # on the button, after "Sign in with"
    certificates: Certificates | None = None

    @field_validator("client_secret")
    @classmethod
    def _is_given(cls, secret: SecretStr) -> SecretStr:
        if not secret.get_secret_value().strip():
            raise ValueError("it is empty; give the secret's value from your provider")
        return secret


class Settings(Section):
    server: Server = Field(default_factory=Server)
    backups: Backups = Field(default_factory=Backups)
    checkpoints: Checkpoints = Field(default_factory=Checkpoints)
    mail: Mail | None = None
    single_sign_on: SingleSignOn | None = None

    def overridden(self, **sections: Mapping[str, object]) -> Self:
        """With the values that a command's options give. None leaves a setting as it is."""
        given = {name: {key: v for key, v in values.items() if v is not None} for name, values in sections.items()}
        return self.model_copy(update={name: getattr(self, name).model_copy(update=given[name]) for name in given})


def read_settings(path: Path) -> Settings:
    """Raises Refused, naming each bad setting. Paths in the file are relative to its folder."""
    from ms4_es.domain.decoding import decode_text  # its library is slow to load

    with open_file(path) as file:
        content = file.read(SIZE_LIMIT + 1)
    try:
        if len(content) > SIZE_LIMIT:
            raise ValueError(f"it is over {SIZE_LIMIT:,} bytes")
        if (text := decode_text(content)) is None:
            raise ValueError("it is not text")
        settings = Settings.model_validate(read_toml(text), context=path.absolute().parent)
    except ValidationError as error:
        raise Refused(_problem(path, detail) for detail in error.errors()) from None
    except ValueError as error:
        raise Refused([Problem(str(path), "", f"it is not valid TOML: {error}")]) from None
    has_secrets = settings.single_sign_on or (settings.mail and settings.mail.password)
    if has_secrets and os.name == "posix" and path.stat().st_mode & 0o077:
        raise LedgerError(f"{path} holds a password, and others can read it; run `chmod 600` on it")
    return settings


def _problem(path: Path, error: ErrorDetails) -> Problem:
    *tables, key = map(str, error["loc"])
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if error["type"] == "extra_forbidden":
        section: Any = Settings.model_fields[tables[0]].annotation if tables else Settings
        message = f"there is no such setting; {suggestion(key, (get_args(section) or [section])[0].model_fields)}"
    elif error["type"] == "missing":
        message = "this setting is required; add it"
    return Problem(str(path), ".".join([*tables, key]), message)
