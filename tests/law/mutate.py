"""Makes one small change at a time to the law, and lists the changes that no worked test notices.

    pip install mutmut==3.10.0    # in a copy of the environment: it is no dependency of the project
    python -m tests.law.mutate [--seconds S] [--only SURVIVORS] src/ms4_es/law/receivables ...

The changes are mutmut's, and also `min` for `max` and the loss of a `reversed` or a `sorted`. mutmut's own runner skips
decorated functions, which every rule is, and starts pytest for each mutant. So this one runs the law's tests once, and
keeps what the ledger answered. For each mutant it runs again the tests that reach its line, working out only the
statements.
"""

import argparse
import gc
import resource
import signal
import sys
import tempfile
import textwrap
import time
from collections import Counter, defaultdict
from pathlib import Path
from types import CodeType, FunctionType

import libcst as cst
import pytest
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators

from ms4_es import Ledger
from ms4_es.law.statement import build

WORDING = ("message", "why", "working", "note", "subject", "title")
TOO_SLOW = ("law/test_first_release", "law/test_fold", "towns/test_any_facts", "towns/test_papers")


def forget():
    """What the law has cached would hide a mutant, or keep one."""
    for name in ("time.grid", "ordinance.calendar", "position", "procedure.index"):
        for each in vars(sys.modules[f"ms4_es.law.{name}"]).values():
            if hasattr(each, "cache_clear"):
                each.cache_clear()


def changes_of(node):
    for kind, name, operator in mutation_operators:
        if isinstance(node, kind) and name not in ("string.lower", "string.upper"):
            for changed in operator(node):
                if name != "argument.removal" or len(changed.args) == len(node.args):  # made None, and not also dropped
                    yield name, changed
    if isinstance(node, cst.Call) and isinstance(node.func, cst.Name):
        if other := {"min": "max", "max": "min", "any": "all", "all": "any"}.get(node.func.value):
            yield "extreme", node.with_changes(func=cst.Name(other))
        elif node.func.value in ("reversed", "sorted"):
            yield "order", node.with_changes(func=cst.Name("list"), args=[cst.Arg(node.args[0].value)])


def nodes_in(node):
    """All but annotations, decorators and wording."""
    if isinstance(node, (cst.Annotation, cst.Decorator, cst.FormattedString, cst.ConcatenatedString)):
        return
    if isinstance(node, cst.SimpleString) and " " in node.value:
        return
    if isinstance(node, cst.Assign) and getattr(node.targets[0].target, "value", None) in WORDING:
        return
    yield node
    for child in node.children:
        yield from nodes_in(child)


def mutants_in(path):
    """Each as its function's name, its kind, the lines that it changes, the function's new source, and the change."""
    wrapper = MetadataWrapper(cst.parse_module(text := path.read_text(encoding="utf-8")))
    module, places, lines = wrapper.module, wrapper.resolve(PositionProvider), text.splitlines(keepends=True)
    functions = [("", each) for each in module.body]
    functions += [(c.name.value, each) for c in module.body if isinstance(c, cst.ClassDef) for each in c.body.body]
    for owner, function in [each for each in functions if isinstance(each[1], cst.FunctionDef)]:
        first, last, seen = places[function].start.line, places[function].end.line, Counter()
        for node in nodes_in(function.body):
            for kind, changed in changes_of(node):
                start, end = places[node].start, places[node].end
                if getattr(changed, "lpar", None) and getattr(node, "lpar", None):  # a node's place is inside these
                    changed = changed.with_changes(lpar=(), rpar=())
                new = module.code_for_node(changed)
                if isinstance(node, cst.ComparisonTarget):
                    new = f" {new.strip()}"
                head = "".join(lines[first - 1 : start.line - 1]) + lines[start.line - 1][: start.column]
                source = head + new + lines[end.line - 1][end.column :] + "".join(lines[end.line : last])
                told = " ".join(f"{module.code_for_node(node)} -> {new}".split())
                seen[told] += 1
                told += f" (number {seen[told]})" * (seen[told] > 1)  # so that `--only` can tell like changes apart
                name = f"{owner}.{function.name.value}".lstrip(".")
                yield name, kind, range(start.line, end.line + 1), f"class {owner}:\n" * bool(owner) + source, told


def code_in(source, name):
    code = compile(textwrap.dedent(source), "mutant", "exec")
    for part in name.split("."):
        code = next(each for each in code.co_consts if isinstance(each, CodeType) and each.co_name == part)
    return code


class Shown:
    """What the command line printed, worked out again."""

    code = 0

    def __init__(self, statement):
        self.json = statement.to_dict()


class Tests:
    """A plugin that keeps each passing test with the answers that it got, so that it can be run again in memory."""

    def __init__(self):
        self.kept, self.tape, self.playing, self.depth, self.asked = [], [], None, 0, None
        self.state, build.state = build.state, self.noting
        for name in [
            name for name in dir(Ledger) if name[0] != "_" and isinstance(getattr(Ledger, name), FunctionType)
        ]:
            setattr(Ledger, name, self.taped(getattr(Ledger, name), name))

    def noting(self, *arguments, **options):
        self.asked = arguments, options
        return self.state(*arguments, **options)

    def taped(self, call, name):
        def instead(*arguments, **options):
            if self.playing:
                answer, asked, form = next(self.playing)
                if isinstance(answer, Exception):
                    raise answer
                return form(self.state(*asked[0], **asked[1])) if form else answer
            self.depth, form = self.depth + 1, None
            try:
                answer = call(*arguments, **options)
                if name == "statement" or (arguments[:1] == ("show",) and "--json" in arguments and not answer.code):
                    form = Shown if name == "ms4" else lambda statement: statement
                return answer
            except Exception as error:
                answer = error
                raise
            finally:
                self.depth -= 1
                self.tape += [] if self.depth else [(answer, self.asked, form)]

        return instead

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem):
        arguments = {name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames}
        if "ms4" in arguments:
            arguments["ms4"] = self.taped(arguments["ms4"], "ms4")
        self.tape = []
        pyfuncitem.obj(**arguments)
        self.kept.append((pyfuncitem.obj, arguments, self.tape))
        return True

    def passes(self, test):
        function, arguments, tape = test
        self.playing = iter(tape)
        signal.setitimer(signal.ITIMER_VIRTUAL, 1)  # a mutant may never end
        try:
            function(**arguments)
        except (Exception, pytest.fail.Exception):
            return False
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return True

    def reaching(self):
        """The tests that reach each line of the law, with the lines that they reach in its file."""
        reached = defaultdict(list)
        for test in self.kept:
            started, lines = time.process_time(), defaultdict(set)
            if not self.passes(test) or time.process_time() - started > 0.1:
                print(f"Left out, as too slow or not repeatable: {test[0].__name__}")
                continue

            def trace(frame, *_, lines=lines):
                if "law" in frame.f_code.co_filename:
                    lines[frame.f_code.co_filename].add(frame.f_lineno)
                    return trace
                return None

            forget()
            sys.settrace(trace)
            self.passes(test)
            sys.settrace(None)
            for file, numbers in lines.items():
                reaching = test, frozenset(numbers)
                for number in numbers:
                    reached[file, number].append(reaching)
        return reached


def in_turn(reaching, killers):
    """Those that have killed in this function come first, and then one of each path through the file."""
    seen, order = Counter(), {}
    for test, lines in reaching:
        if id(test) not in order:
            order[id(test)] = (-killers[id(test)], seen[lines], -len(lines)), test
            seen[lines] += 1
    return [test for _, test in sorted(order.values(), key=lambda each: each[0])]


def run(path, live, tests, reached, options):
    """Each mutant's fate, its kind and its name."""
    file, killers = str(path.resolve()), defaultdict(Counter)
    functions = {each.__code__.co_qualname: each for each in live if each.__code__.co_filename == file}
    for name, kind, lines, source, told in mutants_in(path):
        label = f"{path.name}:{name}: {told}"
        if options.only is not None and label not in options.only:
            continue
        try:
            function, code = functions[name], code_in(source, name)
        except SyntaxError:
            continue
        waiting = in_turn([each for line in lines for each in reached[file, line]], killers[name])
        original, function.__code__, started = function.__code__, code, time.process_time()
        fate = "survived" if waiting else "unreached"
        for test in waiting:
            forget()
            if not tests.passes(test):
                fate = "killed"
                killers[name][id(test)] += 1
                break
            if time.process_time() - started > options.seconds:
                fate = "outlasted"
                break
        function.__code__ = original
        forget()
        assert fate != "killed" or tests.passes(test), f"{test[0].__name__} fails with no mutant, after {label}"
        yield fate, kind, lines[0], label


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=60, help="how long to try to kill one mutant")
    parser.add_argument("--only", type=Path, help="an earlier run's output, whose survivors alone are tried")
    options, tests, counts = parser.parse_args(), Tests(), Counter()
    if options.only:
        options.only = {line.split(" ", 3)[-1] for line in options.only.read_text(encoding="utf-8").splitlines()}
    ignored = [f"--ignore=tests/{name}.py" for name in TOO_SLOW]
    folder = tempfile.TemporaryDirectory()  # some tests read their files again
    pytest.main(
        ["-q", "--tb=no", f"--basetemp={folder.name}", "-k", "not mangled", "tests/law", "tests/towns", *ignored],
        plugins=[tests],
    )
    signal.signal(signal.SIGVTALRM, lambda *_: 1 / 0)
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    gc.collect()
    live = [each for each in gc.get_objects() if isinstance(each, FunctionType)]
    gc.freeze()
    reached = tests.reaching()
    files = [file for path in options.paths for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path])]
    for file in files:
        for fate, kind, line, label in run(file, live, tests, reached, options):
            counts[fate] += 1
            if fate != "killed":
                print(fate, kind, line, label, flush=True)
        print(f"After {file} and {time.process_time():.0f} CPU-seconds: {dict(counts)}", flush=True)


if __name__ == "__main__":
    main()
