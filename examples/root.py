"""Recomputes an export's RFC 6962 root with the standard library alone: python root.py EXPORT [SIZE]"""

import base64
import hashlib
import sys
from pathlib import Path


def root(lines: list[bytes]) -> bytes:
    if len(lines) == 1:
        return hashlib.sha256(b"\x00" + lines[0]).digest()
    half = 1 << ((len(lines) - 1).bit_length() - 1)  # the largest power of two below the count
    return hashlib.sha256(b"\x01" + root(lines[:half]) + root(lines[half:])).digest()


lines = Path(sys.argv[1]).read_bytes().splitlines()
lines = lines[: int(sys.argv[2])] if len(sys.argv) > 2 else lines
print(len(lines), root(lines).hex(), base64.b64encode(root(lines)).decode())
