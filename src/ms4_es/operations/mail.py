"""Mail from the server: each person's work for the day, and word of a proposal to the supervisors.

A message is noted in the ledger before it is sent, so two servers never both send it. If sending fails, the note is
taken back, and the message is tried again.
"""

import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from decimal import Decimal
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from functools import cache, partial

from ms4_es.access import proposals
from ms4_es.access.accounts import Accounts
from ms4_es.access.roles import OFFICER, READ_ONLY, SUPERVISOR, Account, login_of
from ms4_es.documents.digest import digest, for_mail, message, subject_of
from ms4_es.domain.money import dollars
from ms4_es.errors import Unavailable
from ms4_es.operations.failures import failed_jobs
from ms4_es.reports.office import assignees
from ms4_es.reports.today import Today, today
from ms4_es.session import LedgerSession
from ms4_es.settings import Mail

TIMEOUT = 20  # seconds
_DAY_IS_REMEMBERED = 7 * 86400  # seconds
Writing = Callable[[], EmailMessage | None]


def send_due(session: LedgerSession, mail: Mail, url: str) -> None:
    """Raises Unavailable if the mail server fails, or refuses an address. One refused address stops no other."""
    database, refused = session.database, list[str]()
    sent = {subject for (subject,) in database.query("SELECT subject FROM sent_mail")}
    with ExitStack() as stack:
        server = cache(lambda: stack.enter_context(connected(mail)))
        for subject, write in _due(session, mail, url):
            if subject in sent:
                continue
            try:
                with _claimed(session, subject) as is_ours:
                    if is_ours and (written := write()):
                        written["From"], written["Date"] = mail.sender, format_datetime(session.clock())
                        written["Message-ID"] = make_msgid(domain=mail.sender.rpartition("@")[2])
                        written["Auto-Submitted"] = "auto-generated"
                        server().send_message(written)
            except smtplib.SMTPRecipientsRefused as error:
                refused += error.recipients
    if refused:
        raise Unavailable(f"the mail server refused the address {refused[0]}; correct that account's address")


@contextmanager
def connected(mail: Mail) -> Iterator[smtplib.SMTP]:
    """The server's certificate is always checked, and a password is sent only after that."""
    try:
        context = ssl.create_default_context(cafile=mail.certificates)
        connect = partial(smtplib.SMTP_SSL, context=context) if mail.security == "tls" else smtplib.SMTP
        with connect(mail.host, mail.port, local_hostname=mail.sender.rpartition("@")[2], timeout=TIMEOUT) as server:
            if mail.security == "starttls":
                server.starttls(context=context)
            if mail.user and mail.password:
                server.login(mail.user, mail.password.get_secret_value())
            yield server
    except (OSError, UnicodeError) as error:  # smtplib's own errors are OSErrors too
        cause = f"mail can't be sent through {mail.host}, port {mail.port} ({error})"
        raise Unavailable(f"{cause}; check that server, and the mail settings") from None


@contextmanager
def _claimed(session: LedgerSession, subject: str) -> Iterator[bool]:
    database, now = session.database, int(session.clock().timestamp())
    with database.writing():
        database.query("DELETE FROM sent_mail WHERE subject LIKE ? AND sent < ?", ["day %", now - _DAY_IS_REMEMBERED])
        if is_ours := not database.query("SELECT 1 FROM sent_mail WHERE subject = ?", [subject]):
            database.query("INSERT INTO sent_mail VALUES (?, ?)", [subject, now])
    try:
        yield is_ours
    except BaseException:
        with database.writing():
            database.query("DELETE FROM sent_mail WHERE subject = ?", [subject])
        raise


def _due(session: LedgerSession, mail: Mail, url: str) -> Iterator[tuple[str, Writing]]:
    """Each message that should have gone by now, with a name that no other has."""
    with session.database.reading():
        emails, waiting = Accounts(session).emails(), proposals.waiting(session)
    now, whole_day = session.clock().astimezone(session.home_zone().info), cache(partial(today, session))
    for account, address in emails.items():
        login = login_of(account.name)
        for made in waiting if account.role == SUPERVISOR else ():
            if login_of(made.operator) != login:
                yield f"proposal {made.entry} {login}", partial(_about_proposal, made, address, url)
        if now.hour >= mail.hour and account.role != READ_ONLY:
            yield f"day {now.date()} {login}", partial(_days_work, session, whole_day, account, address, url)


def _about_proposal(made: proposals.Made, address: str, url: str) -> EmailMessage:
    """It leaves out what was typed, which may name anyone."""
    amount = Decimal(made.fact.amount)
    effect = f" It would take off {dollars(amount)}." if amount else ""
    lines = f"{made.operator} has asked for a second person's approval.{effect}", "", f"{url}/approvals/{made.entry}"
    return message([address], f"proposal {made.entry} waits for approval", lines)


def _days_work(
    session: LedgerSession, whole_day: Callable[[], Today], account: Account, address: str, url: str
) -> EmailMessage | None:
    """A person's own cases. Clerks and supervisors also get those that are nobody's, and an officer the hearings."""
    day, logins = whole_day(), {login_of(known.name) for known in Accounts(session).all()}
    owners = {case: login_of(name) for case, name in assignees(session).items() if login_of(name) in logins}
    own = (login_of(account.name), None) if account.acts_as("clerk") else (login_of(account.name),)
    tasks = [task for tasks in day.lists.values() for task in tasks]
    work = day.of_cases({task.case for task in tasks if owners.get(task.case) in own})
    if account.role == OFFICER:
        work = replace(work, lists=work.lists | {"hearings": day.lists["hearings"]})
    work = replace(work, approvals=work.approvals if account.role == SUPERVISOR else 0)
    failures = [f"\n{job.headline}" for job in failed_jobs(session) if account.role == SUPERVISOR]
    if not (failures or work.approvals or any(work.lists.values())):
        return None
    return message([address], subject_of(work), [*digest(for_mail(session, work)), *failures, f"\n{url}/"])
