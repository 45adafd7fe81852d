"""A form's advice about text that names a complainant. The sender may accept other words, or go on as typed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from ms4_es.integrity.saved_work import key_for
from ms4_es.privacy.rewording import Rewording
from ms4_es.recording.corrections import Attachment
from ms4_es.web.auth import Visit
from ms4_es.web.bodies import Posted
from ms4_es.web.forms.fields import Control, Values

REASON = Control("_anyway", "Reason to go on anyway", "line")


@dataclass(frozen=True)
class Suggestion:
    name: str  # the control's name, or the file's key
    label: str
    typed: str
    wording: str

    @property
    def token(self) -> str:
        """The page sends this back, to show that its sender has seen the advice about this very text."""
        return sha256(ascii((self.name, self.typed)).encode()).hexdigest()[:16]


def suggestions_for(
    visit: Visit,
    cases: Sequence[str | None],
    controls: Sequence[Control],
    values: Values,
    files: Mapping[str, Attachment],
) -> list[Suggestion]:
    typed = [control for control in (*controls, REASON) if control.widget in ("line", "text")]
    fields = {control.name: str(control.read(values)) for control in typed}
    rewording = visit.ledger.ask(Rewording, filter(None, cases), fields)
    labels = {control.name: control.label for control in typed}
    found = [
        Suggestion(name, labels[name], fields[name], wording)
        for name, wording in rewording.of_fields().items()
        if name in labels
    ]
    for key, file in files.items():
        if wording := rewording.of_file_name(file.filename):
            found.append(Suggestion(key, "File name", file.filename, wording))
    return found


def are_all_seen(suggestions: Sequence[Suggestion], posted: Posted) -> bool:
    return all(suggestion.token in posted.text("_advised").split() for suggestion in suggestions)


def reworded(
    suggestions: Sequence[Suggestion], values: Values, files: Mapping[str, Attachment]
) -> tuple[Values, dict[str, Attachment]]:
    wordings = {suggestion.name: suggestion.wording for suggestion in suggestions}
    renamed = [replace(file, filename=wordings.get(key, file.filename)) for key, file in files.items()]
    changes = {name: [wording] for name, wording in wordings.items() if name not in files}
    return values | changes, {key_for(file): file for file in renamed}
