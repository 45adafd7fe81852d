"""What the parts of the public API share."""

import os
from collections.abc import Mapping

from ms4_es.session import LedgerSession

Location = str | os.PathLike[str]
Fact = Mapping[str, object]


class LedgerPart:
    """The methods of `Ledger` for one job."""

    _session: LedgerSession
