"""Bringing files in."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ms4_es.ledger.part import LedgerPart, Location

if TYPE_CHECKING:
    from ms4_es.importing.import_file import Imported


class Importing(LedgerPart):
    def import_file(
        self,
        path: Location,
        *,
        map: Location | None = None,
        exported: date | str | None = None,
        dates: Literal["month-first", "day-first"] | None = None,
        sheet: str | None = None,
        dry_run: bool = False,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> Imported:
        """As `import_facts`, from a table, a workbook or JSON.

        `map` describes another system's export. With `exported`, that export's date, what has changed since an earlier
        one is recorded as new facts.
        """
        from ms4_es.importing.import_file import import_file

        mapping = None if map is None else Path(map)
        return import_file(
            self._session,
            Path(path),
            mapping=mapping,
            exported=exported,
            dates=dates,
            sheet=sheet,
            dry_run=dry_run,
            progress=progress,
        )

    def draft_map(self, path: Location, *, town: str | None = None, sheet: str | None = None) -> str:
        """A first draft of an export's map, as TOML, guessed from its headings. The default town is the only one."""
        from ms4_es.importing.maps.draft import draft_map

        session = self._session
        with session.database.reading():
            head = session.log.head()
            towns = [session.town(town, head).id] if town else [*session.towns(head)]
        return draft_map(Path(path), towns[0] if len(towns) == 1 else None, sheet=sheet)
