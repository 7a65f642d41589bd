"""The manual's commands run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from urllib.parse import unquote
from xml.etree import ElementTree

import click
import pytest

from zelit.cli import main
from zelit.devices import host
from zelit.resources import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

# Of the README's commands, by a part of their text. Any other must end with 0.
FINDS_SOMETHING = ("--fault", "bisect", "explain")
MARKERS = {
    "stacks": ("--stack", "bisect"),
    "emulated": ("emulated", "reproduce"),
    "icpx": ("reproduce",),
}
NEEDS_A_HOST = ("--on",)  # tests/remote/ runs these against servers of its own


def commands(page):
    """Those in shell blocks and in code spans."""
    text = page.read_text()
    blocks = [body for kind, body in FENCED.findall(text) if kind in ("sh", "console")]
    lines = [line for body in blocks for line in body.replace("\\\n", "").splitlines()]
    spans = re.findall(r"`([^`\n]+)`", FENCED.sub("", text))
    found = (re.sub(r"^\$ | +#.*", "", each) for each in (*lines, *spans))
    return [each for each in found if each.startswith(("tools/run ", "zelit "))]


def readme_commands():
    # The table of pages names commands without being meant for a shell.
    shown = [each for each in commands(PAGES[0]) if each != "zelit accept"]
    for command in shown:
        if not any(part in command for part in NEEDS_A_HOST):
            needs = [name for name, parts in MARKERS.items() if any(p in command for p in parts)]
            yield pytest.param(command, marks=[getattr(pytest.mark, name) for name in needs])


@pytest.fixture(scope="module")
def shell(environment, tmp_path_factory):
    """A folder with what the manual's commands name. lit runs the first test of each selection."""
    if host.intel_gpus():
        pytest.skip("the commands would take the GPU, and tests never touch one")
    folder = tmp_path_factory.mktemp("newcomer")
    (folder / "tools").symlink_to(ROOT / "tools")
    shutil.copytree(ROOT / "suites", folder / "suites")
    shutil.copy(ROOT / "lit.cfg.py", folder)
    driver = folder / "unpacked-debs/usr/lib/libze_intel_gpu.so.1"  # the reference device stands in
    driver.parent.mkdir(parents=True)
    shutil.copy(environment().device.driver, driver)
    shutil.copy(ROOT / "tests/trace/logs/peer-residency.log", folder / "their.log")
    (folder / "my_program.py").write_text("import dpctl\ndpctl.SyclQueue().wait()\n")
    narrowing = {
        "LIT_OPTS": "--order=lexical --max-tests=1 --filter-out=/raw/",
        "PYTEST_ADDOPTS": shlex.join(["-p", "no:cacheprovider", str(ROOT / "tests/test_files.py")]),
        "PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}",
    }

    def run(script, status=0, **variables):
        env = os.environ | narrowing | variables
        done = subprocess.run(
            ["sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    run.folder = folder
    run("zelit run -o old-run; cp -r old-run new-run; zelit generate -o my-suite")
    return run


@pytest.mark.parametrize("command", list(readme_commands()))
def test_a_command_of_the_readme(shell, command):
    shell(command, status=int(any(part in command for part in FINDS_SOMETHING)))


def test_the_ci_recipe_fails_the_job_and_leaves_its_evidence(shell):
    """tests/test_install.py runs the block before it."""
    blocks = FENCED.findall(section("hardware", "In a driver's CI"))
    _, recipe = (body for kind, body in blocks if kind == "sh")
    failing = "--filter=ownership/used/transfer-shared.py --param=fault=transfer-leaks"
    shell(recipe, status=1, DRIVER="unpacked-debs", LIT_OPTS=failing)
    (failure,) = ElementTree.parse(shell.folder / "junit.xml").iter("failure")
    assert "leak of memory" in failure.text
    assert "leak of memory" in (shell.folder / "zelit-run/report.html").read_text()
    assert list(shell.folder.glob("conformance/profiles/*/*.toml"))


def test_a_family_is_the_one_template_and_declaration_that_its_page_shows(shell):
    blocks = dict(FENCED.findall(page("families")))
    family = shell.folder / "my-templates/mine"
    family.mkdir(parents=True)
    (family / "family.toml").write_text(blocks["toml"])
    (family / "scale.py.j2").write_text(blocks["jinja"])
    shell("zelit generate --templates my-templates -o own-suite")
    assert "families: 1 caught" in shell("zelit selftest own-suite/mine --adapter v1")


@pytest.mark.stacks
def test_the_triage_page_shows_what_its_commands_print(shell):
    example = section("triage", "From symptom to bug report")
    setting = re.search(r"^on=.*", example, re.MULTILINE)[0]
    for kind, body in FENCED.findall(example):
        if kind == "sh":
            shell(f"{setting}\n{body}", LIT_OPTS="")
        else:
            command, *shown = body.splitlines()
            printed = shell(command.removeprefix("$ "), status=1).splitlines()
            assert [line for line in shown if line not in (*printed, "…")] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_command_and_option_that_a_page_names_exists(path):
    for line in commands(path):
        words = re.split(r" (?:--|\|+|&&) ", line.removeprefix("tools/run "))[0].split()
        if words.pop(0) != "zelit":
            continue
        command = main._zelit
        while isinstance(command, click.Group) and words and words[0][0] != "-":
            command = command.get_command(click.Context(command), words.pop(0))
        known = {name for each in command.get_params(click.Context(command)) for name in each.opts}
        assert {word.partition("=")[0] for word in words if word[0] == "-"} <= known, line


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_leads_somewhere(path):
    broken = []
    for link in re.findall(r"]\((?!\w+:)([^)\s]+)\)", FENCED.sub("", path.read_text())):
        name, _, anchor = unquote(link).partition("#")
        target = path.parent / name if name else path
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_every_page_that_the_code_names_exists():
    folders = ("generator", "templates", "suites/baselines", "tools")
    files = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file())
    texts = (path.read_bytes() for path in files if path.suffix != ".pyc")
    named = {name.decode() for text in texts for name in re.findall(rb"\bdocs/[\w-]+\.md", text)}
    assert named and {ROOT / name for name in named} <= {*PAGES}


def test_the_readme_lists_each_page_once():
    listed = re.findall(r"^\| \[.*?]\((.*?)\)", PAGES[0].read_text(), re.MULTILINE)
    assert sorted(ROOT / each for each in listed) == PAGES[1:]


def test_the_table_of_families_has_each_family_once():
    listed = re.findall(r"^\| `(.*?)` \|", section("cases", "The families"), re.MULTILINE)
    declared = ROOT.glob("templates/*/family.toml")
    assert sorted(listed) == sorted(each.parent.name for each in declared)


def page(name):
    return (ROOT / f"docs/{name}.md").read_text()


def section(name, heading):
    return page(name).split(f"\n## {heading}\n")[1].split("\n## ")[0]


def anchors(path):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", path.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}
