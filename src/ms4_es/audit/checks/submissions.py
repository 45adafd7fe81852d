"""What the public sent online, and the town did not answer."""

from ms4_es.access.routine import ROUTINE_DAYS
from ms4_es.audit.check import Check, Scope
from ms4_es.domain.wording import brief, counted
from ms4_es.domain.zone import instant_of
from ms4_es.reports.submissions import submissions
from ms4_es.session import LedgerSession


class IgnoredSubmissions(Check):
    """Submissions that were neither accepted nor refused after more than three days. An export holds none."""

    name, title = "submissions", "Submissions left unanswered"

    def see_ledger(self, session: LedgerSession, scope: Scope) -> None:
        for sent in submissions(session, scope.known_at):
            town = scope.towns.get(sent.town)
            if not town or instant_of(sent.sent) > (now := town.zone.through(scope.as_of)):
                continue
            self.examined += 1
            days = town.zone.day_of(now) - town.zone.day_of(instant_of(sent.sent))
            if days > ROUTINE_DAYS and (sent.decided is None or instant_of(sent.decided) > now):
                waits = f" Proposal {sent.entry} would accept it." if sent.status == "proposed" else ""
                message = (
                    f"The {sent.title.lower()} sent online on {brief(sent.sent)}, with receipt {sent.receipt}, was "
                    f"neither accepted nor refused after {counted(days, 'day')}.{waits}"
                )
                self.fault(sent.case if sent.party else None, message, gist=sent.receipt)
