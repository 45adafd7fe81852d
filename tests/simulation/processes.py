"""The office's processes. Each is forked from one that has the code loaded, so that a death costs little time."""

import os
import signal
import sys
import threading
import traceback
from dataclasses import dataclass
from multiprocessing import Pipe
from pathlib import Path

from tests.simulation import desks, machine
from tests.simulation.jobs import WRONG

ALL_WRITES = ("record", "import", "correct", "attach", "accept")


@dataclass(frozen=True)
class Office:
    location: str
    token: str
    port: int
    papers: Path  # for the files that commands read, and the server's log; it never fills up


@dataclass(frozen=True)
class Role:
    work: object
    threads: int = 1
    writes: tuple = ()
    one_job: bool = False  # the process ends with its job


ROLES = {
    "server": Role(desks.serve, one_job=True),
    "projector": Role(desks.project, one_job=True),
    "command line": Role(desks.at_the_command_line, writes=ALL_WRITES, one_job=True),
    "program": Role(desks.in_python, threads=2, writes=(*ALL_WRITES, "send")),
    "backup": Role(desks.at_the_command_line, one_job=True),
    "administrator": Role(desks.at_the_command_line, one_job=True),
    "long reader": Role(desks.in_sql),
    "web clients": Role(desks.over_http, threads=2, writes=("record", "import")),
}


def fork(work):
    sys.stdout.flush()
    if pid := os.fork():
        return pid
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def apart(function, *arguments):
    """Calls a function in a process of its own, so that the director never has a ledger open."""
    ours, theirs = Pipe()
    pid = fork(lambda: theirs.send(function(*arguments)))
    theirs.close()
    try:
        return ours.recv()
    finally:
        os.waitpid(pid, 0)


class Process:
    """It has a line to the director for each of its threads, which takes a job and gives back what came of it."""

    def __init__(self, name, office):
        self.name, self.role, self.office = name, ROLES[name], office
        self.lines, theirs = zip(*(Pipe() for _ in range(self.role.threads)), strict=True)
        self.jobs = {}  # those under way, by line
        self.pid = fork(lambda: self._live(theirs))
        for line in theirs:
            line.close()

    def _live(self, lines):
        machine.take_role([*ROLES].index(self.name))
        for line in lines[1:]:
            threading.Thread(target=self._work, args=[line]).start()
        self._work(lines[0])

    def _work(self, line):
        while True:
            job = line.recv()
            try:
                result = self.role.work(self.office, job)
            except Exception:
                result = WRONG, traceback.format_exc()
            line.send(result)
            if self.role.one_job:
                return

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)

    def bury(self):
        """Waits for its end. Returns its exit status, or minus the signal that killed it."""
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        for line in self.lines:
            line.close()
        return status
