"""What the page of rival versions is asked. Its address holds it all, so a link shows the same.

Each person's last list of contentions is also saved, by case and party, for when they come back.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from ms4_es.domain.case import Case
from ms4_es.errors import NotFound, Refused, Unavailable
from ms4_es.hearings.contentions import MOST_CONTENTIONS
from ms4_es.hearings.sensitivity import Combination
from ms4_es.hearings.versions import Contest
from ms4_es.importing.contentions import contentions_in
from ms4_es.integrity.saved_work import key_for
from ms4_es.recording.corrections import Attachment
from ms4_es.web.auth import Visit
from ms4_es.web.responses.links import case_link

LETTERS = "ABCDEFGH"[:MOST_CONTENTIONS]
RECORD = "record"  # the version that assumes nothing


def letters_of(chosen: Combination) -> str:
    return "".join(LETTERS[place] for place in chosen)


def _key(case: str, party: str | None) -> str:
    return key_for(Attachment(case, (party or "").encode()))


def saved_contentions(visit: Visit, case: str, party: str | None) -> list[Any]:
    saved = visit.site.saved_work.fetch(visit.account.name, "contentions", _key(case, party))
    return json.loads(saved.content) if saved else []


class Weighing:
    def __init__(self, visit: Visit, case: str) -> None:
        self.redactor = visit.ledger.redactor(case)  # the page and its address go to the other side
        self.visit, self._case = visit, case
        self.contest = self.with_contentions(contentions_in(visit.asked("contentions") or "[]", "contentions.json"))
        self.given = [contention.as_given() for contention in self.contest.contentions]

    def with_contentions(self, contentions: Iterable[object]) -> Contest:
        asked = self.visit.asked
        question = {"as_of": self.visit.asked_as_of(), "known_at": asked("known_at"), "party": asked("party")}
        redacted = self.redactor.value([*contentions])
        return self.visit.ledger.ask(Contest, self._case, redacted, shown=self._shown, **question)

    def save(self, contentions: Sequence[Any]) -> None:
        """If the ledger can't be written to, the address still holds them."""
        text = Attachment("contentions.txt", json.dumps(contentions, ensure_ascii=False).encode())
        key = _key(self.contest.case.id, self.contest.party)
        with suppress(Unavailable):
            self.visit.site.saved_work.save(self.visit.account.name, "contentions", {key: text})

    def saved(self) -> tuple[list[Any], list[str]]:
        """Those that can be weighed here, and the names of the rest, such as one whose entry has been voided."""
        saved = saved_contentions(self.visit, self.contest.case.id, self.contest.party)
        if json.dumps(saved) == json.dumps(self.given):
            return self.given, []
        usable, lost = [], []
        for contention in saved:
            try:
                usable.append(self.with_contentions([contention]).contentions[0].as_given())
            except (NotFound, Refused):
                lost.append(self.redactor.text(contention["name"]))
        return usable, lost

    def _shown(self, case: Case) -> Case:
        return self.redactor.case(case, keep_number=True)

    @property
    def is_pinned(self) -> bool:
        """Whether the address names both clocks in a way that no later day or entry changes."""
        return all(self.visit.asked(name) == str(self.state()[name]) for name in ("as_of", "known_at"))

    def chosen(self, lane: str) -> Combination | None:
        values = self.visit.request.query_params.getlist(lane)
        letters = "".join(value for value in values if value != RECORD)
        return tuple(place for place in range(len(self.given)) if LETTERS[place] in letters) if values else None

    def state(self, contentions: Sequence[Any] | None = None) -> dict[str, object]:
        """All but the two versions drawn, since another list of contentions has other letters."""
        contest, given = self.contest, self.given if contentions is None else contentions
        return {
            "as_of": contest.as_of.isoformat(),
            "known_at": contest.known_at,
            "party": contest.party,
            "kind": self.visit.asked("kind"),  # of the hearing that it was opened from
            "contentions": json.dumps(given, ensure_ascii=False, separators=(",", ":")) if given else None,
        }

    def link(self, contentions: Sequence[Any] | None = None, under: str = "whatif", **more: object) -> str:
        return case_link(self.contest.case.id, under, **(self.state(contentions) | more))
