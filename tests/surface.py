"""What the manual lets a program rely on, a line each. `python -m tests.surface` adds what is new to the snapshot."""

import dataclasses
import inspect
import re
import sqlite3
import tempfile
import typing
from contextlib import closing
from pathlib import Path

import click
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel

import ms4_es
from ms4_es import Ledger
from ms4_es.audit.running import checks
from ms4_es.cli.main import cli
from ms4_es.domain.catalog import EVENT_TYPES, fields_of
from ms4_es.law.ordinance.pack import Pack
from ms4_es.law.ordinance.rules import FINDINGS, READINGS, RULES
from ms4_es.reports.registry import BUILT_IN, projection
from ms4_es.web.app import application
from ms4_es.web.site import Site
from tests.support import ROOT

RELEASED = sorted(Path(__file__).parent.glob("format*/surface.txt"))
UNFILTERED = RELEASED[:2]  # these two also list what no manual showed
SNAPSHOT = Path(__file__).with_name("surface-unreleased.txt")
ANY_KEYWORDS = " (any keywords)"  # such a parameter has no place
REQUIRES = re.compile(r"(.*) requires \((.*)\)")
MANUAL = {word for page in (ROOT / "docs").rglob("*.md") for word in re.findall(r"\w+", page.read_text("utf-8"))}


def signature(name, function):
    """A new parameter may be added only if it is optional, and leaves the others in their places."""
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    yield f"python {name} requires ({', '.join(each.name for each in parameters if each.default is each.empty)})"
    for place, each in enumerate(parameters):
        where = "" if each.kind is each.KEYWORD_ONLY else f" at {place}"
        where = ANY_KEYWORDS if each.kind is each.VAR_KEYWORD else where
        yield f"python {name} takes {each.name}{where}" + ("" if each.default is each.empty else f" = {each.default!r}")


def within(annotation):
    yield annotation
    for argument in typing.get_args(annotation):
        yield from within(argument)


def fields(kind):
    for name, annotation in typing.get_type_hints(kind).items():
        yield f"python {kind.__name__}.{name}"
        for each in within(annotation):
            if isinstance(each, type) and dataclasses.is_dataclass(each):
                yield from fields(each)
    for name, _ in inspect.getmembers(kind, inspect.isfunction):
        yield from [] if name.startswith("_") else [f"python {kind.__name__}.{name}()"]


def python():
    exported = [getattr(ms4_es, name) for name in ms4_es.__all__]
    yield from (f"python ms4_es.{name}" for name in ms4_es.__all__)
    for name in dir(Ledger):
        internal = name.startswith("_") or (inspect.getdoc(getattr(Ledger, name)) or "").startswith("Internal.")
        if name == "__init__" or not internal:
            yield from signature(f"Ledger.{name}", getattr(Ledger, name))
    yield from signature("define_projection", ms4_es.define_projection)
    yield from signature("Attachment", ms4_es.Attachment)
    for kind in filter(dataclasses.is_dataclass, exported):
        yield from fields(kind)
    for error in (each for each in exported if isinstance(each, type) and issubclass(each, Exception)):
        yield f"python {error.__name__} is a {error.__base__.__name__}"


def commands(command=cli, path="ms4"):
    yield f"command {path} requires ({', '.join(each.opts[0] for each in command.params if each.required)})"
    for place, each in enumerate(each for each in command.params if isinstance(each, click.Argument)):
        yield f"command {path} argument {place} {each.name}"
    for option in (each for each in command.params if isinstance(each, click.Option)):
        yield f"command {path} {option.opts[0]}" + (" (flag)" if option.is_flag else "")
        yield from (f"command {path} {option.opts[0]} {choice}" for choice in getattr(option.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in (
            ["FinePaid"] if path == "ms4 record" else command.list_commands(context)
        ):  # the events list the rest
            yield from commands(command.get_command(context, name), f"{path} {name}")


def served(path):
    site = Site(str(path), host="127.0.0.1", port=8000)
    app = application(site)
    for route in iter_route_contexts(app.routes):
        yield from (f"route {method} {route.path}" for method in route.methods)
    for address, methods in app.openapi()["paths"].items():
        for method, operation in methods.items():
            for each in operation.get("parameters", ()):
                yield f"route {method.upper()} {address} takes {each['name']}" + " (required)" * each["required"]


def views(path):
    with closing(sqlite3.connect(path)) as database:
        for (view,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'view'").fetchall():
            yield from (f"view {view} {row[0]} {row[1]}" for row in database.execute(f"PRAGMA table_info({view})"))


def pack_keys(model=Pack, prefix=""):
    for name, field in model.model_fields.items():
        plain = not field.is_required() and field.default_factory is None
        yield f"pack {prefix}{name}" + (f" = {field.default!r}" if plain else " (required)" * field.is_required())
        for each in within(field.annotation):
            if typing.get_origin(each) is typing.Literal and name != "basis":
                yield from (f"pack {prefix}{name} may be {choice}" for choice in typing.get_args(each))
            elif isinstance(each, type) and issubclass(each, BaseModel):
                yield from pack_keys(each, f"{prefix}{name}.")


def names():
    for name, kind in EVENT_TYPES.items():
        specs = fields_of(kind).values()
        yield f"event {name} requires ({', '.join(each.name for each in specs if each.required)})"
        for spec in specs:
            default = "" if spec.required else f" = {spec.default!r}"
            yield f"event {name}.{spec.name}: {spec.kind}{default}"
            yield from (f"event choice {spec.name} {choice}" for choice in spec.choices)
    for name in BUILT_IN:
        yield from (f"report {name} {place} {column}" for place, column in enumerate(projection(name).columns))
    yield from (f"deadline {name}" for name in RULES)
    yield from (f"finding {name}" for name in FINDINGS)
    yield from (f"reading {name} {value}" for name, values in READINGS.items() for value in values)
    yield from (f"audit {each.name}" for each in checks())


def is_in_the_manual(line):
    """The pages' own routes are no promise, and nor is a field or a parameter that the manual never names."""
    kind, *words = line.split()
    if kind == "route":
        return words[1].startswith("/api/")
    if kind == "python" and words[1:2] != ["requires"]:
        name = words[2] if words[1:2] == ["takes"] else words[0].rpartition(".")[2].removesuffix("()")
        return name in MANUAL
    return True


def current():
    with tempfile.TemporaryDirectory() as folder:
        Ledger.create(path := Path(folder, "ledger.ms4"), packs=[])
        return {
            *filter(is_in_the_manual, (*python(), *commands(), *served(path), *views(path), *pack_keys(), *names()))
        }


def lines_of(*paths):
    return {
        line
        for path in paths
        for line in (path.read_text(encoding="utf-8").splitlines() if path.exists() else ())
        if path not in UNFILTERED or is_in_the_manual(line)
    }


def promised():
    return lines_of(*RELEASED, SNAPSHOT)


def broken(promised, current):
    """The promised lines that no longer hold. Something that was required may become optional."""
    required = dict(map(_required, filter(REQUIRES.fullmatch, current)))
    for line in sorted(promised - current):
        if REQUIRES.fullmatch(line):
            name, before = _required(line)
            if name in required and required[name] <= before:
                continue
        if line.rpartition(" at ")[0] + ANY_KEYWORDS in current:
            continue
        if not any(now.startswith(f"{line} = ") for now in current):
            yield line


def _required(line):
    name, names = REQUIRES.fullmatch(line).groups()
    return name, {*filter(None, names.split(", "))}


if __name__ == "__main__":
    added = sorted(current() - lines_of(*RELEASED))
    SNAPSHOT.write_text("".join(f"{line}\n" for line in added), encoding="utf-8", newline="\n")
