"""What the state's annual report and a town's maps need, beyond enforcement."""

from typing import Annotated

from ms4_es.domain.events.base import Event, Stage
from ms4_es.domain.events.books import Bookkeeping
from ms4_es.domain.fields import Count, Help, Name

FILINGS = "filings:"  # how their streams' ids begin


class DischargeLocated(Event):
    """Where the case's discharge is, and where it drains to. What is left out stays as it was."""

    stage = Stage.INVESTIGATE
    outfall: Annotated[Name | None, Help("The outfall's id on the town's map")] = None
    receiving_water: Annotated[Name | None, Help("The river, brook or pond that the outfall drains to")] = None
    latitude: Annotated[Name | None, Help("In decimal degrees of WGS 84, such as 41.8525")] = None
    longitude: Annotated[Name | None, Help("In decimal degrees, negative in the west, such as -72.6437")] = None


class AnnualReportFiled(Bookkeeping):
    """The town filed its annual report with the state. Later changes to that year are shown against it."""

    stage = Stage.CLOSE
    year: Annotated[Count, Help("The calendar year that it covers")]
    known_at: Annotated[Count | None, Help("The entry that the filed report was run at; by default, this one")] = None
    reference: Annotated[Name | None, Help("The state's receipt or number for it")] = None

    @property
    def stream(self) -> str:
        return FILINGS + self.town
