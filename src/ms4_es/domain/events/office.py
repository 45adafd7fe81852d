"""How a town's office presents itself and numbers its papers. Of each kind, the last one that was recorded holds."""

from typing import Annotated, Literal

from ms4_es.domain.events.base import Stage
from ms4_es.domain.events.books import Bookkeeping
from ms4_es.domain.fields import Count, Help, Name

OFFICES = "office:"  # how their streams' ids begin
Series = Literal["case", "citation", "bill", "receipt", "deposit"]


class OfficeSetting(Bookkeeping):
    @property
    def stream(self) -> str:
        return OFFICES + self.town


class LetterheadSet(OfficeSetting):
    """The town said what its notices and receipts print from now on, in place of what its rules assume."""

    stage = Stage.CLOSE
    office: Annotated[Name, Help("The office that notices come from")]
    address: Annotated[Name, Help("Its mailing address, on one line")]
    payable_to: Annotated[Name, Help("Whom a check is made out to")]
    remit_to: Annotated[Name, Help("The name and address that payments are sent to")]
    appeals_to: Annotated[Name, Help("The name and address that reports, plans and appeals are sent to")]
    contact: Annotated[Name | None, Help("A phone number or an email address")] = None
    signer: Annotated[Name | None, Help("The title of whoever signs notices")] = None
    payment_page: Annotated[Name | None, Help("The https:// address of the town's own page for paying online")] = None


class NumberSeriesSet(OfficeSetting):
    """The town said how its cases, citations, bills, receipts or deposits are numbered from now on."""

    stage = Stage.CLOSE
    series: Annotated[Series, Help("What is numbered")]
    pattern: Annotated[Name, Help("Such as W-YYYY-###, where YYYY is the year and ### the count")]
    first: Annotated[Count | None, Help("The count to go on from this year; by default, after the highest used")] = None
