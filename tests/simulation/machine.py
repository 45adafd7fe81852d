"""The simulated machine's controls: its clock, its disk, and a fuse for each role. `machine.c` obeys them."""

import ctypes
import mmap
import os
import subprocess
from pathlib import Path


class Controls(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_int64) for name in ("clock_offset", "disk_limited", "room", "refusals")),
        ("fuses", ctypes.c_int64 * 16),
    ]

    def calm(self):
        ctypes.memset(ctypes.addressof(self), 0, ctypes.sizeof(self))


def build(folder):
    """Sets a machine up in an empty folder. Returns the environment of a process that is to run on it."""
    library, shared, disk = (folder / name for name in ("machine.so", "controls", "disk"))
    source = Path(__file__).with_name("machine.c")
    subprocess.run(["cc", "-O1", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    shared.write_bytes(bytes(Controls()))
    disk.mkdir()
    for path, mode in ((folder, 0o711), (library, 0o755), (shared, 0o666), (disk, 0o711)):  # for PostgreSQL's account
        path.chmod(mode)
    return {name: value for name, value in os.environ.items() if not name.startswith("MS4_")} | {
        "LD_PRELOAD": str(library),
        "SIMULATION_CONTROLS": str(shared),
        "SIMULATION_DISK": str(disk.resolve()),
        "TMPDIR": str(disk),
        "XDG_CONFIG_HOME": str(folder / "settings"),
    }


def is_running():
    return "SIMULATION_DISK" in os.environ


def disk():
    """The folder that can fill up."""
    return Path(os.environ["SIMULATION_DISK"])


def controls():
    with Path(os.environ["SIMULATION_CONTROLS"]).open("r+b") as file:
        return Controls.from_buffer(mmap.mmap(file.fileno(), 0))


def take_role(number):
    """From now on this process burns that fuse, reads the jumping clock, and dies with its parent."""
    ctypes.CDLL(None).take_role(number)
