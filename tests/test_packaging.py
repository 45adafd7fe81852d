"""Wheels, installed away from the checkout. Dependencies come from this environment, so no network is needed."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.servers import program
from tests.support import ROOT

pytestmark = pytest.mark.slow


def install(source, target):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--no-compile", "--target", target, source], check=True, capture_output=True)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs Python with -S, which leaves out the checkout's own editable install."""
    folder = tmp_path_factory.mktemp("installed")
    install(ROOT, folder / "site")
    paths = os.pathsep.join([str(folder / "site"), str(folder / "plugin"), sysconfig.get_path("purelib")])

    def run(*arguments):
        env = os.environ | {"PYTHONPATH": paths}
        ran = subprocess.run(
            [sys.executable, "-S", *arguments], cwd=folder, env=env, capture_output=True, encoding="utf-8"
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    run.folder = folder
    return run


def test_the_wheel_runs_the_demo_and_holds_its_data(installed):
    assert str(installed.folder) in installed(
        "-c", "import ms4_es, ms4_projections as p; print(ms4_es.__file__, p.__file__)"
    )
    assert "Owed: $1,000.00" in installed("-m", "ms4_es", "demo")
    installed("-m", "ms4_es", "packet", "W-2026-001", "--out", "packet.zip")
    sources = {
        each.relative_to(ROOT / "src")
        for each in (ROOT / "src").rglob("*.*")
        if each.is_file() and each.suffix != ".pyc"
    }
    assert [each for each in sources if not (installed.folder / "site" / each).exists()] == []


def test_a_towns_own_projection_is_found_once_it_is_installed(installed):
    installed("-m", "ms4_es", "demo")
    install(ROOT / "examples" / "plugin", installed.folder / "plugin")
    report = ("-m", "ms4_es", "report", "samples", "--format", "csv")
    assert (
        installed(*report).splitlines()[-1]
        == "W-2026-001,windsor,2026-03-05T09:30:00-05:00,12 Example Mill Road,Surfactants,3.1 mg/L"
    )
    assert installed(*report, "--as-of", "2026-03-05T09:29").splitlines()[1:] == []
    assert "Stored projections agree" in installed("-m", "ms4_es", "replay")


def test_the_manuals_git_address_installs_with_its_extra(tmp_path):
    """pip 23.2, which comes with Python 3.11, refuses `git+file:///` after a name."""
    source, git = tmp_path / "ms4-es", [program("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for name in ("src", "projections"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    for action in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "A release"]):
        subprocess.run([*git, *action], cwd=source, check=True, capture_output=True)
    page = (ROOT / "docs" / "how-to" / "server.md").read_text("utf-8")
    [form] = re.findall(r'pip install "(.* @ git\+file:.*)"', page)
    wanted = form.replace("/path/to/ms4-es", "/" + source.as_posix().lstrip("/"))
    pip = [sys.executable, "-m", "pip", "install", "--dry-run", "--no-build-isolation", "--no-index", wanted]
    ran = subprocess.run(pip, capture_output=True, text=True)
    assert "Would install ms4" in ran.stdout and "already satisfied: psycopg" in ran.stdout, ran.stderr
