"""Places where WAL mode is unsafe: two machines can't share its index, and two names would each have a -wal file."""

import os
import re
import sys
from pathlib import Path, PurePath

_NETWORKED = re.compile(r"nfs4?|cifs|smb3|smbfs|9p|afs|ceph|vboxsf|davfs|fuse\.(sshfs|gvfsd-fuse|glusterfs|rclone)")
_REMOTE_DRIVE = 4  # from GetDriveTypeW


def hazard_at(path: Path) -> str | None:
    """What to say of a live ledger there. `path` is resolved."""
    if on_a_share(path):
        return (
            "is on a network share, where locks can fail and lose entries. Move it to a local disk, and let other "
            "machines use `ms4 serve`."
        )
    if path.stat().st_nlink > 1:
        return "has a second name, by a hard link, which makes a crash unsafe and readers hold up writes. Remove one."
    return None


def on_a_share(path: Path) -> bool:
    """It knows Windows's and Linux's."""
    if sys.platform == "win32":
        import ctypes

        return is_unc(path) or ctypes.windll.kernel32.GetDriveTypeW(path.anchor) == _REMOTE_DRIVE
    try:
        mounts = Path("/proc/self/mounts").read_bytes()  # never a ledger
    except OSError:
        return False
    return bool(_NETWORKED.fullmatch(file_system_of(path, os.fsdecode(mounts))))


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
