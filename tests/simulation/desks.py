"""Does a job by each way in: Python, the command line, HTTP and SQL. Each returns an outcome and a value."""

import http.client
import json
import sqlite3
import time
from contextlib import closing, redirect_stderr, redirect_stdout, suppress
from urllib.parse import urlencode

import psycopg

from ms4_es import Attachment, Damaged, Ledger, LedgerError, Unavailable
from ms4_es.cli.main import main
from ms4_es.public.sending import Filled, receipt_for, report_discharge
from tests.simulation.jobs import DONE, FAILED, REFUSED, WRONG, Backup, Chore, Question, Sending
from tests.support import run_ms4

ANYWAY = "it did happen"
ALARMS = ("damaged", "something unexpected", "run `ms4 verify`")  # nothing that the simulation does should raise one


def canonical(data):
    return json.dumps(data, sort_keys=True)


def ask(ledger, question):
    """The last entry counted, and the answer."""
    when = {"as_of": question.as_of, "known_at": question.known_at}
    if question.kind == "statement":
        statement = ledger.statement(question.name, **when)
        return statement.known_at, canonical(statement.to_dict())
    report = ledger.report(question.name, **when)
    return report.known_at, canonical(report.to_dicts())


def write(ledger, job):
    first = job.facts[0]
    match job.kind:
        case "record":
            return ledger.record(first, anyway=ANYWAY)
        case "import":
            return ledger.import_facts(job.facts)
        case "accept":
            return ledger.accept_submission(first["receipt"], anyway=ANYWAY)
        case "correct":
            changes = job.changes | {"id": job.mark}
            return ledger.correct(job.replaces, changes, reason=job.mark, approved_by="director", anyway=ANYWAY)
    return ledger.attach(first["case"], [Attachment("scan.bin", job.content, job.mark)], at=first["at"], id=job.mark)


def send(ledger, job):
    """Does what the public form does, and returns the receipt's number."""
    filled = Filled(job.mark, [job.photo], town="windsor", place=job.mark, name="Zelda Quimby", form=job.mark)
    return ledger.ask(receipt_for, ledger.ask(report_discharge, filled)).submission.receipt


def in_python(office, job):
    """Each job opens the ledger for itself, as a web framework's handlers would."""
    try:
        with Ledger(office.location, operator="program") as ledger:
            if isinstance(job, Sending):
                return DONE, send(ledger, job)
            return DONE, ask(ledger, job) if isinstance(job, Question) else [*write(ledger, job).entries]
    except Unavailable as error:
        return FAILED, str(error)
    except Damaged as error:
        return WRONG, str(error)
    except LedgerError as error:
        return REFUSED, str(error)


def command(office, *arguments):
    """Its exit status does not tell a refusal from a failure, so each counts as a failure."""
    ran = run_ms4(*arguments, "--ledger", office.location, "--operator", "clerk")
    if ran.code == 0:
        return DONE, ran.out
    return WRONG if ran.code != 1 or any(each in ran.err for each in ALARMS) else FAILED, ran.err


def project(office, _):
    return command(office, "project", "--follow", "--every", "0.25")


def serve(office, _):
    """It stops by itself only if it can't reach the ledger as it starts."""
    log = (office.papers / "server.log").open("w", buffering=1)
    with log, redirect_stdout(log), redirect_stderr(log), suppress(SystemExit):
        main(["serve", "--port", str(office.port), "--ledger", office.location])
    return FAILED, None


def at_the_command_line(office, job):
    if isinstance(job, Backup):
        return command(office, "backup", "--out", job.path)
    if isinstance(job, Chore):
        return command(office, *job.command.split())
    outcome, said = command(office, *_arguments(office, job), "--json")
    if outcome != DONE:
        return outcome, said
    data = json.loads(said)
    if isinstance(job, Question):
        return DONE, (data["known_at"] if job.kind == "statement" else job.known_at, canonical(data))
    return DONE, [data["entry"]] if job.kind == "purge" else data["entries"]


def _arguments(office, job):
    if isinstance(job, Question):
        known_at = [f"--known-at={job.known_at}"] if job.known_at else []
        return ["show" if job.kind == "statement" else "report", job.name, "--as-of", job.as_of, *known_at]
    fields = dict(job.facts[0])
    match job.kind:
        case "record":
            named = [fields.pop(name) for name in ("type", "case") if name in fields]
            options = [f"--{name}={','.join(v) if isinstance(v, list) else v}" for name, v in fields.items()]
            return ["record", *named, *options, "--anyway", ANYWAY]
        case "correct":
            changes = [f"{name}={value}" for name, value in job.changes.items()]
            how = ["--reason", job.mark, "--approved-by", "director", "--id", job.mark, "--anyway", ANYWAY]
            return ["correct", job.replaces, *changes, *how]
        case "accept":
            return ["submission", "accept", fields["receipt"], "--anyway", ANYWAY]
        case "purge":
            return ["purge", fields["entry"], "--reason", job.mark, "--approved-by", "director"]
        case "import":
            (file := office.papers / "facts.json").write_text(json.dumps(job.facts))
            return ["import", file]
    (file := office.papers / "scan.bin").write_bytes(job.content)
    return ["attach", fields["case"], file, "--at", fields["at"], "--description", job.mark, "--id", job.mark]


def over_http(office, job):
    if isinstance(job, Question):
        query = urlencode({"as_of": job.as_of} | ({"known_at": job.known_at} if job.known_at else {}))
        request = "GET", f"/api/v1/{'cases' if job.kind == 'statement' else 'reports'}/{job.name}?{query}", None
    elif job.kind == "import":
        request = "POST", "/api/v1/imports", json.dumps(job.facts)
    else:
        request = "POST", f"/api/v1/facts?{urlencode({'anyway': ANYWAY})}", json.dumps(job.facts[0])
    try:
        with closing(_connected(office.port)) as connection:
            connection.request(
                *request, {"Authorization": f"Bearer {office.token}", "Content-Type": "application/json"}
            )
            reply = connection.getresponse()
            body = reply.read().decode()
    except (OSError, http.client.HTTPException) as error:
        return FAILED, repr(error)
    if reply.status == 500:
        time.sleep(0.2)  # the server logs a fault after it has replied
        return WRONG, f"{request[1]}: {body} {(office.papers / 'server.log').read_text()[-1500:]}"
    if reply.status == 409 and '"code": "clock_ahead"' in body:  # an import gives no reason, so a wrong clock stops it
        return REFUSED, body
    if reply.status not in (200, 201):
        return {404: REFUSED, 422: REFUSED, 503: FAILED}.get(reply.status, WRONG), f"{reply.status} {body}"
    if not body:  # the server died in the middle of its headers
        return FAILED, "no body"
    data = json.loads(body)
    return DONE, (int(reply.headers["MS4-Known-At"]), canonical(data)) if isinstance(job, Question) else data["entries"]


def _connected(port):
    """Waits for a server that is starting again."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    while True:
        try:
            connection.connect()
            return connection
        except ConnectionRefusedError:
            time.sleep(0.03)


def in_sql(office, job):
    """A reporting job, which holds one read open. It must see no change, and no part of a transaction."""
    questions = (
        "SELECT entry, line FROM ms4_v1_entries ORDER BY entry DESC LIMIT 1",
        "SELECT case_id, balance_cents FROM ms4_v1_balances_as_of WHERE as_of = '2026-03-31' ORDER BY 1",
    )
    try:
        if "://" in office.location:
            connection, begin = (
                psycopg.connect(office.location, autocommit=True),
                "BEGIN ISOLATION LEVEL REPEATABLE READ",
            )
        else:
            connection, begin = sqlite3.connect(office.location, isolation_level=None, timeout=120), "BEGIN"
        with closing(connection):
            connection.execute(begin)
            before = [connection.execute(each).fetchall() for each in questions]
            time.sleep(job.seconds)
            after = [connection.execute(each).fetchall() for each in questions]
    except (sqlite3.OperationalError, psycopg.OperationalError) as error:
        return FAILED, repr(error)
    last, line = before[0][0]
    if before != after or json.loads(line)["transaction"][1] != last:
        return WRONG, f"a read that began at entry {last} saw a change, or part of a transaction"
    return DONE, None
