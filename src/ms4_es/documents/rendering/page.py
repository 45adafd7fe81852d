"""Sets a document as one HTML file, which asks for nothing outside itself."""

import re
from base64 import b64encode
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from ms4_es.documents.rendering.content import Document, Part

# Control characters, and those that would make a browser reorder the text around them.
_HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def to_html(document: Document) -> bytes:
    parts = [block for block in document.blocks if isinstance(block, Part)]
    page = _template().render(document=document, parts=parts)
    return _HIDDEN.sub(lambda found: f"[U+{ord(found[0]):04X}]", page).encode()


@cache
def _template() -> Template:
    loader = PackageLoader("ms4_es.documents.rendering")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    return environment.get_template("document.html")
