"""What holds for each command, and so for the next one too."""

import pkgutil
import re
import shlex
import subprocess
import sys

import click
import pytest

import zelit.cli
from zelit.cli import main
from zelit.stacks.selection import Selection

# These write files or pass on another program's output, and have no answer for a script.
WITHOUT_JSON = {
    *("generate", "report", "exec", "bundle", "kernels"),
    *("stacks install", "stacks add", "stacks remove", "stacks prune"),
}


def walk(command, words=()):
    yield " ".join(words), command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from walk(command.get_command(context, name), (*words, name))


COMMANDS = dict(walk(main._zelit))
LEAVES = [name for name, command in COMMANDS.items() if not isinstance(command, click.Group)]


def test_every_module_with_a_command_is_listed():
    names = [module.name for module in pkgutil.iter_modules(zelit.cli.__path__)]
    found = {
        name for name in names if hasattr(pkgutil.resolve_name(f"zelit.cli.{name}"), "command")
    }
    assert found == {*main._COMMANDS, *main._UNLISTED}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_has_an_example_that_can_be_pasted(name):
    command = COMMANDS[name]
    examples = re.findall(r"Example: (.*)", command.help)
    assert examples
    shown = command.get_help(click.Context(command, terminal_width=78))
    for example in examples:
        assert f"Example: {example}\n" in shown, "it is wrapped: put a \\b line before it"
        assert f"{example} ".startswith(f"zelit {name}".strip() + " ")
        words = shlex.split(example)[1:]
        leaf = next(each for each in LEAVES if words[: len(each.split())] == each.split())
        parser = COMMANDS[leaf].make_parser(click.Context(COMMANDS[leaf]))
        parser.parse_args(words[len(leaf.split()) :])  # which refuses an unknown option


@pytest.mark.parametrize("name", LEAVES)
def test_every_option_is_explained_and_every_answer_comes_as_json(name):
    options = [each for each in COMMANDS[name].params if isinstance(each, click.Option)]
    assert [each.name for each in options if not each.help] == []
    assert any("--json" in each.opts for each in options) == (name not in WITHOUT_JSON)


@pytest.mark.parametrize("name", LEAVES)
def test_every_selecting_option_completes(name):
    context = click.Context(COMMANDS[name])
    selecting = {f"--{each}" for each in Selection.names()}
    options = [each for each in COMMANDS[name].params if selecting & {*each.opts}]
    assert [each.name for each in options if not each.shell_complete(context, "")] == []


@pytest.mark.parametrize(
    ("mishap", "status", "said"),
    [
        ("raise KeyboardInterrupt", 130, "zelit: stopped by Ctrl-C\n"),
        ("raise BrokenPipeError(32, 'Broken pipe')", 141, ""),
        ("open('/no/such')", 2, "zelit: error: /no/such: No such file or directory\n"),
        ("raise ZelitError('a\\x1b[2J')", 2, "zelit: error: a\\x1b[2J\n"),
        ("os.kill(os.getpid(), 15); time.sleep(9)", -15, ""),
        ("1 / 0", 2, "zelit: error: the above is a bug in zelit, and no finding\n"),
    ],
)
def test_no_mishap_in_a_command_looks_like_a_finding(mishap, status, said):
    source = f"""
import os, sys, time, types, click
from zelit.cli.main import main
from zelit.errors import ZelitError

@click.command()
def command():
    try:
        {mishap}
    finally:
        print("tidied", flush=True)

sys.modules["zelit.cli.diff"] = types.SimpleNamespace(command=command)
main()
"""
    done = subprocess.run([sys.executable, "-c", source, "diff"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (status, "tidied\n")
    assert done.stderr.endswith(said)
    assert ("Traceback" in done.stderr) == ("bug" in said)


def test_the_help_imports_no_command():
    source = "import sys, atexit; atexit.register(lambda: print(*sys.modules)); "
    source += "from zelit.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", source, "--help"], capture_output=True, text=True)
    loaded = {name.partition(".")[2] for name in done.stdout.split() if name.startswith("zelit.")}
    plumbing = {"errors", "escapes", "interpreter", "progress"}
    assert loaded == {"cli", "cli.main", "cli.ending", *plumbing}
