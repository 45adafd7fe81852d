"""How to know a party's private link, in text and in a notice's PDF. The ledger stores it in neither."""

import re

LINK_PATH = "/my/"
PRIVATE_LINK = re.compile(LINK_PATH + "[a-z2-7]{32}", re.IGNORECASE)
LINK_LAYER = b"\n%ms4-private-link\n"  # in a notice, all that follows this line only draws the link


def without_link(content: bytes) -> bytes:
    """A notice as it was before its link was added. Any other file is unchanged, as is a notice that was edited."""
    notice, _, layer = content.partition(LINK_LAYER)
    is_last_change = layer.count(b"%%EOF") == 1 and layer.rstrip().endswith(b"%%EOF")
    return notice if is_last_change and content.startswith(b"%PDF-") else content
