"""These run on Windows, or under Wine with `make test-windows`."""

import sys

collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]
