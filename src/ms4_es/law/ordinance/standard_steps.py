"""The standard plain steps, as a pack's periods and sections fill them in."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ms4_es.domain.wording import listed, plain
from ms4_es.law.ordinance.pack import Pack, Spills
from ms4_es.law.ordinance.pack.steps import Step
from ms4_es.law.ordinance.rules import RULES

STANDARD_STEPS: dict[str, dict[str, Any]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)


def standard_steps(pack: Pack) -> Iterator[tuple[str, Step]]:
    given: dict[str, Any] = {**pack.sections, **pack.periods}  # type: ignore[dict-item]
    for name, declared in STANDARD_STEPS.items():
        if cite := given.get(name) or (declared.get("as_stated") and pack.unsettled):
            keys = (
                declared
                | cite.model_dump(exclude={"in_time_if"})
                | (_reports(pack.spills) if name == "spill_notice" else {})
            )
            yield name, Step.model_validate(keys | {"title": RULES[name].title, "owed_by": RULES[name].owed_by})


def _reports(spills: Spills) -> dict[str, Any]:
    return {
        "starts": {"type": "SpillDiscovered"} | ({"hazardous": True} if spills.hazardous_only else {}),
        "met_by": {"type": "SpillReported", "method": [*spills.notice_by]},
        "remark": f"The ways allowed: {listed(map(plain, spills.notice_by), 'or')}.",
    }
