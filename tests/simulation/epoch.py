"""One epoch: the whole office at work on a new ledger, while faults fall on it.

A fault counts only if it hit something:

kill      the process died at a write, sync, rename or send, or else in a job that it never finished
disk      a write was refused for want of room
clock     a write began and was acknowledged under the new time
restart   PostgreSQL went down under a job, which failed
"""

import random
import signal
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import wait

from tests.simulation import machine
from tests.simulation.jobs import DONE, FAILED, WRONG, Agenda, Backup, History, LongRead, Question, Sending, Write
from tests.simulation.processes import ROLES, Process

PATIENCE = 300  # seconds of silence from every process, after which the office is stuck
MOST_ERRORS = 20
# How often each is the one whose fuse is lit.
FUSED = {"server": 5, "projector": 2, "command line": 10, "program": 7, "backup": 1, "administrator": 2}
SLOW = ("backup", "administrator")  # now and then one of their jobs is spared, or few would ever finish
JUMPS = (1, 90, 3600, 86_400, 366 * 86_400)  # seconds
PAUSES = {"backup": 14, "administrator": 14, "long reader": 6}  # other jobs that end between two of theirs


class Epoch:
    def __init__(self, seed, store, office, folder):
        self.rng, self.store, self.office, self.folder = random.Random(f"faults {seed}"), store, office, folder
        self.history, self.controls = History(store.start), machine.controls()
        self.agenda = Agenda(f"jobs {seed}", self.history)
        self.faults, self.work, self.processes = Counter(), Counter(), {}
        self.ended, self.due = 0, dict.fromkeys(PAUSES, 0)
        self.lit, self.spared, self.full_until = set(), set(), None
        self.jump, self.since_jump, self.under_restart = None, set(), set()

    def run(self, faults):
        """It ends with every process killed, whatever it was doing."""
        try:
            while self.wants_more(faults) and len(self.history.errors) < MOST_ERRORS:
                self.hand_out()
                lines = {line: process for process in self.processes.values() for line in process.lines}
                if not (ready := wait([*lines], PATIENCE)):
                    self.history.errors.append(f"nothing answered for {PATIENCE} seconds")
                    break
                for line in ready:
                    if not line.closed:
                        self.hear(lines[line], line)
        finally:
            for process in self.processes.values():
                process.kill()
            for process in self.processes.values():
                process.bury()
                for job in process.jobs.values():
                    self.settle(process, job, FAILED, None)
            self.controls.calm()
        return self.history

    def wants_more(self, faults):
        """It runs on for a while if a kind of fault has yet to land."""
        kinds = {name.partition(":")[0] for name in +self.faults}
        return self.faults.total() < faults + 200 * (len(kinds) < (4 if self.store.server else 3))

    def hand_out(self):
        for name in ROLES:
            if self.due.get(name, 0) > self.ended:
                continue
            if name not in self.processes:
                self.processes[name] = Process(name, self.office)
            process = self.processes[name]
            for line in process.lines:
                if line not in process.jobs:
                    process.jobs[line] = self.job_for(name)
                    self.since_jump.add(line)
                    with suppress(OSError):  # it has just died, as its line will tell
                        line.send(process.jobs[line])

    def job_for(self, name):
        if name in PAUSES:
            self.due[name] = self.ended + PAUSES[name]
        if name in SLOW and name not in self.lit and self.rng.random() < 0.2:
            self.spared.add(name)
        if name == "backup":
            self.history.backups.append(Backup(str(self.folder / f"backup-{self.ended}.ms4"), self.agenda.head))
            return self.history.backups[-1]
        if name == "administrator":
            return self.agenda.chore()
        if name == "long reader":
            return LongRead(self.rng.choice([0.01, 0.05, 0.2]))
        job = self.agenda.next(ROLES[name].writes) if ROLES[name].writes else None
        if name == "command line" and isinstance(job, Question) and job.kind == "report":
            job.known_at = self.agenda.head  # its rows don't say what was known
        return job

    def hear(self, process, line):
        try:
            outcome, value = line.recv()
        except (EOFError, OSError):
            self.mourn(process)
        else:
            self.answered(process, line, outcome, value)
            if process.role.one_job:
                self.processes.pop(process.name).bury()
        self.ended += 1
        self.meddle()

    def answered(self, process, line, outcome, value):
        job = process.jobs.pop(line)
        self.settle(process, job, outcome, value)
        if self.jump and outcome == DONE and isinstance(job, Write) and line in self.since_jump:
            self.faults[self.jump] += 1
            self.jump = None
        if line in self.under_restart and outcome == FAILED and "PostgreSQL" in str(value):
            self.faults["restart: PostgreSQL"] += 1
            self.under_restart.clear()
        self.under_restart.discard(line)

    def mourn(self, process):
        for line in [*process.jobs]:
            with suppress(EOFError, OSError):  # another of its threads may have answered first
                self.answered(process, line, *line.recv())
        status = self.processes.pop(process.name).bury()
        if status != -signal.SIGKILL:
            self.history.errors.append(f"the {process.name} ended with status {status}")
        burnt = process.name in self.lit and self.controls.fuses[[*ROLES].index(process.name)] <= 0
        if burnt or process.jobs:
            self.faults[f"kill: {process.name}, {'at a call' if burnt else 'at a moment'}"] += 1
        self.lit -= {process.name} if burnt else set()
        for job in process.jobs.values():
            self.settle(process, job, FAILED, None)

    def settle(self, process, job, outcome, value):
        self.spared.discard(process.name)
        if outcome == WRONG:
            self.history.errors.append(f"the {process.name} said: {value}")
        if isinstance(job, Write):
            self.agenda.settle(job, outcome, value)
        elif isinstance(job, Sending):
            self.agenda.settle_sending(job, outcome, value)
        elif outcome == DONE and isinstance(job, Question):
            self.history.answers.append(replace(job, known_at=value[0], answer=value[1]))
        elif outcome == DONE and isinstance(job, Backup):
            job.done = True
        if job:
            self.work[f"{process.name}: {type(job).__name__.lower()} {outcome}"] += 1

    def meddle(self):
        """After each job or death, perhaps another fault."""
        controls, chance = self.controls, self.rng.random()
        if self.full_until is not None and self.ended >= self.full_until:
            self.faults["disk: full"] += bool(controls.refusals)
            controls.disk_limited, controls.refusals, self.full_until = 0, 0, None
        if chance < 0.5:
            self.light_a_fuse()
        elif chance < 0.56:
            name = self.rng.choice(["command line", "program", "long reader", *SLOW])
            if name in self.processes.keys() - self.spared:
                self.processes[name].kill()
        elif chance < 0.72 and self.full_until is None and not self.spared:
            controls.room, controls.disk_limited = self.rng.choice([0, self.rng.randrange(40_000)]), 1
            self.full_until = self.ended + self.rng.randint(1, 4)
        elif 0.72 <= chance < 0.87 and not self.jump:
            offset = self.rng.choice([0, 1, -1]) * self.rng.choice(JUMPS)
            if offset != controls.clock_offset:
                self.jump = "clock: ahead" if offset > controls.clock_offset else "clock: back"
                controls.clock_offset, self.since_jump = offset, set()
        elif chance > 0.95 and self.store.server and self.full_until is None and not self.spared:
            self.under_restart = {line for process in self.processes.values() for line in process.jobs}
            self.store.restart(self.rng.choice(["immediate", "immediate", "fast"]))

    def light_a_fuse(self):
        [name] = self.rng.choices([*FUSED], [*FUSED.values()])
        if name not in self.lit | self.spared:
            self.lit.add(name)
            self.controls.fuses[[*ROLES].index(name)] = self.rng.randint(1, self.rng.choice([40, 120, 400]))
