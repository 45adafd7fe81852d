"""Latitude and longitude, as people and field devices write them."""

import re
from collections.abc import Iterator
from decimal import Decimal

from ms4_es.domain.events import DischargeLocated
from ms4_es.domain.values import read_name
from ms4_es.domain.wording import quoted

_AXES = {"latitude": (90, "NS"), "longitude": (180, "EW")}
_PART = r"([0-9]{1,3}(?:\.[0-9]{1,30})?)"
_ANGLE = re.compile(rf"([+-])? ?{_PART} ?(?:\u00b0 ?(?:{_PART} ?['\u2032] ?(?:{_PART} ?[\"\u2033])?)?)? ?([NSEW])?")


def read_degrees(axis: str, value: object) -> str:
    """Decimal degrees, to seven places: about a centimeter. Raises ValueError."""
    (limit, sides), text = _AXES[axis], read_name(value)
    found = _ANGLE.fullmatch(text.upper().replace("\u2212", "-"))
    if found and not (found[1] and found[5]) and (found[5] or "") in sides:
        whole, minutes, seconds = (Decimal(part or 0) for part in found.group(2, 3, 4))
        degrees = round(whole + minutes / 60 + seconds / 3600, 7).normalize()
        if degrees <= limit and minutes < 60 and seconds < 60:
            return f"{'-' if degrees and (found[1] == '-' or found[5] == sides[1]) else ''}{degrees:f}"
    raise ValueError(f"{quoted(text)} is no {axis}; write decimal degrees from -{limit} to {limit}")


def misplaced(fact: DischargeLocated, zone: str) -> Iterator[tuple[str, str]]:
    """Each field at fault. The commonest slip is a longitude that has lost its sign, or changed places."""
    if not (fact.outfall or fact.receiving_water or fact.latitude or fact.longitude):
        yield "outfall", "nothing is located; give an outfall, a receiving water or coordinates"
    elif bool(fact.latitude) != bool(fact.longitude):
        yield "longitude" if fact.latitude else "latitude", "the two coordinates go together; give both"
    elif fact.longitude and zone.startswith("America/") and -10 < Decimal(fact.longitude) < 170:
        yield "longitude", f"{fact.longitude} is not in the Americas; check its minus sign, and which is the latitude"
