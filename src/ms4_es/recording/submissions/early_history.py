"""Facts from before a town's first rules. All that a file has get one message, with the way to bring them in."""

from datetime import date

from ms4_es.domain.wording import counted
from ms4_es.law.ordinance.town import Town
from ms4_es.recording.submissions.submission import Filing, Problems


class EarlyHistory:
    def __init__(self) -> None:
        self.found: dict[Town, list[tuple[date, Filing]]] = {}

    def takes(self, filing: Filing, town: Town) -> bool:
        """Sets a filing aside if it is too early."""
        at = filing.fields.get("at")
        if not isinstance(at, date) or at.toordinal() > town.calendar.first:
            return False
        day = town.zone.day_of(town.zone.through(at)) if getattr(at, "tzinfo", None) else at.toordinal()
        if day < town.calendar.first:
            filing.broken = True
            self.found.setdefault(town, []).append((date.fromordinal(day), filing))
        return day < town.calendar.first

    def report(self, problems: Problems) -> None:
        for town, own in self.found.items():
            (day, filing), first = min(own, key=lambda each: each[0]), date.fromordinal(town.calendar.first)
            others = f", as {'is' if len(own) == 2 else 'are'} {counted(len(own) - 1, 'other fact')}" if own[1:] else ""
            problems.add(
                filing,
                "at",
                f"{day} is before {town.id}'s rules and calendar start, on {first}{others}. "
                f"If the date is right, adopt a pack for that time: "
                f"run `ms4 rules show {town.id} --as-of {first} > earlier.toml`, amend that to the "
                f"law as it then stood, and run `ms4 rules adopt earlier.toml --effective {day}`",
            )
