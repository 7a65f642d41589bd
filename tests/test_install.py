"""The wheel, the sdist and a git URL, installed far from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from zelit.bundle import part, tool
from zelit.resources import ROOT
from zelit.stacks.stack import conda_python

pytestmark = pytest.mark.wheel

CASE = "buffer-ownership/used/transfer-shared.py"
STRAYS = [
    "suites/__pycache__/a.pyc",
    "templates/.ruff_cache/b",
    "generator/zelit/__pycache__/c.pyc",
]


def run(*command, cwd, env=None, status=0):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def uv(tmp_path_factory):
    return [find_uv_bin(), "--cache-dir", tmp_path_factory.mktemp("uv")]


@pytest.fixture(scope="module")
def sources(uv, tmp_path_factory):
    """The sdist becomes a repository, and the wheel is built from that, with litter in it."""
    folder = tmp_path_factory.mktemp("dist")
    run(*uv, "build", "--sdist", "-o", folder, cwd=ROOT)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as sdist:
        sdist.extraction_filter = getattr(tarfile, "data_filter", None)
        sdist.extractall(folder)
    (top,) = (path for path in folder.iterdir() if path.is_dir())
    git = ["git", "-c", "user.name=zelit", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "-m", "The sdist"]):
        run(*git, *words, cwd=top)
    for name in STRAYS:
        (top / name).parent.mkdir()
        (top / name).touch()
    run(*uv, "build", "--wheel", "-o", folder, cwd=top)
    return {"wheel": next(folder.glob("*.whl")), "git": f"git+{top.as_uri()}"}


def test_the_wheel_holds_what_a_bundle_does_and_no_litter(sources):
    places = {"zelit": ROOT / "generator/zelit"}
    places |= {f"zelit/data/{name}": ROOT / name for name in tool._DATA}
    expected = {
        str(place / file.relative_to(source))
        for place, source in places.items()
        for file in part.files(source, [".*_cache"])
    }
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.parametrize("version", ["3.11", "3.13"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_zelit_does_the_main_job(uv, sources, source, version, tmp_path):
    is_ours = sys.version.startswith(f"{version}.")
    python = Path(sys.executable).resolve() if is_ours else conda_python(version)
    home, commands, work = (tmp_path / name for name in ("my tools", "bin", "work"))
    work.mkdir()
    system = dict.fromkeys(str(Path(shutil.which(name)).parent) for name in ("sh", "g++", "git"))
    env = os.environ | {"PATH": os.pathsep.join([str(commands), *system])}
    env |= {"UV_TOOL_DIR": str(home), "UV_TOOL_BIN_DIR": str(commands)}
    # The wheel goes in as pipx would put it, with neither lit nor filecheck on PATH.
    also = ["--with-executables-from", "lit"] if source == "git" else []
    options = ["--python", python, "-c", (ROOT / "tools/constraints.txt").as_uri(), *also]
    run(*uv, "tool", "install", *options, sources[source], cwd=work, env=env)
    lit = "lit" if also else home / "zelit/bin/lit"
    installed = stamps(home)

    selection = ["--device=reference", "--adapter=v1", "--json"]
    record = json.loads(run("zelit", "run", f"suites/{CASE}", *selection, cwd=work, env=env))
    assert [(test["id"], test["status"]) for test in record["tests"]] == [(CASE, "pass")]
    assert str(home) in record["lit"]["arguments"][-1]

    run("zelit", "generate", "-o", "mine", cwd=work, env=env)
    params = ["-Ddevice=reference", "-Dadapter=v1", "-Dfault=transfer-leaks", f"--filter={CASE}"]
    assert "leak of memory" in run(lit, "-v", "mine", *params, cwd=work, env=env, status=1)

    assert stamps(home) == installed, "so it works where site-packages is read-only"


def test_the_ci_recipe_installs_with_pip(sources, tmp_path):
    page = (ROOT / "docs/hardware.md").read_text()
    block = re.search(r"## In a driver's CI\n.*?```sh\n(.*?)```", page, re.DOTALL)[1]
    env = os.environ | {"ZELIT_SOURCE": str(sources["wheel"]), "PIP_NO_COMPILE": "1"}
    shown = run("sh", "-ec", f"{block}command -v zelit; zelit stacks list", cwd=tmp_path, env=env)
    assert shown.startswith(f"{tmp_path}/.zelit/bin/zelit\n")


def stamps(folder):
    return {file: file.stat().st_mtime_ns for file in part.files(folder)}
