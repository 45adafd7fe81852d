"""Who and where a case is about."""

from msgspec import Struct
from msgspec.structs import replace

from ms4_es.domain.events import Event, Opening, OwnerIdentified, PremisesIdentified, RespondentIdentified

IDENTIFYING = (RespondentIdentified, OwnerIdentified, PremisesIdentified)


class Particulars(Struct, frozen=True, gc=False):
    premises: str = ""
    parcel_id: str | None = None
    premises_use: str | None = None
    respondent: str | None = None
    respondent_kind: str | None = None
    respondent_address: str | None = None
    respondent_id: str | None = None
    owner: str | None = None
    owner_address: str | None = None

    def after(self, fact: Event) -> "Particulars":
        """These particulars, with whatever the fact says about them."""
        return replace(self, **said) if (said := particulars_in(fact)) else self


_SAID_BY: dict[type[Event], list[str]] = {
    kind: [name for name in kind.__struct_fields__ if name in Particulars.__struct_fields__]
    for kind in (Opening, *IDENTIFYING)
}


def particulars_in(fact: Event) -> dict[str, str]:
    names = _SAID_BY.get(Opening if isinstance(fact, Opening) else type(fact), ())
    return {name: value for name in names if (value := getattr(fact, name))}
