"""Places where WAL mode is unsafe: two machines can't share its index, and two names would each have a -wal file."""

import os
import re
import sys
from pathlib import Path, PurePath

from ms4_es.errors import Unavailable

_NETWORKED = re.compile(r"nfs4?|cifs|smb3|smbfs|afs|ceph|davfs|fuse\.(sshfs|gvfsd-fuse|glusterfs|rclone)")
_FROM_THE_HOST = ("9p", "vboxsf")  # a virtual machine's view of its host's disk
_REMOTE_DRIVE = 4  # from GetDriveTypeW


def check_place(path: Path) -> str | None:
    """Raise if a live ledger must not be written there. Return a warning if only WAL mode is unsafe."""
    if on_a_share(path):
        if os.environ.get("MS4_ALLOW_NETWORK_SHARE") != "1":
            raise Unavailable(
                f"{path} is on a network share, where locks can fail and lose entries, so nothing was written. Move it "
                "to a local disk, and let other machines use the web application. If only this machine ever opens it, "
                "set MS4_ALLOW_NETWORK_SHARE to 1"
            )
        return "is on a network share. If another machine opens it, entries can be lost."
    if _file_system_at(path) in _FROM_THE_HOST:
        return "is in a folder that is shared with a host machine. If the host opens it too, entries can be lost."
    if path.stat().st_nlink > 1:
        return "has a second name, by a hard link, which makes a crash unsafe and readers hold up writes. Remove one."
    return None


def on_a_share(path: Path) -> bool:
    """Shares are recognized on Windows and Linux."""
    if sys.platform == "win32":
        import ctypes

        return is_unc(path) or ctypes.windll.kernel32.GetDriveTypeW(path.anchor) == _REMOTE_DRIVE
    return bool(_NETWORKED.fullmatch(_file_system_at(path)))


def _file_system_at(path: Path) -> str:
    try:
        return file_system_of(path, os.fsdecode(Path("/proc/self/mounts").read_bytes()))  # never a ledger
    except OSError:
        return ""


def is_unc(path: PurePath) -> bool:
    return path.drive.startswith("\\\\") and not path.drive.endswith(":")


def file_system_of(path: PurePath, mounts: str) -> str:
    """The type of the deepest mount that holds it, and of those the latest."""
    kind, depth = "", 0
    for fields in (line.split(" ") for line in mounts.split("\n") if line):
        point = re.sub(r"\\([0-7]{3})", lambda found: chr(int(found[1], 8)), fields[1]).rstrip("/") + "/"
        if f"{path}/".startswith(point) and len(point) >= depth:
            kind, depth = fields[2], len(point)
    return kind
