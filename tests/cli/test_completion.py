"""Completion, as each shell asks for it."""

import os
import subprocess

import pytest


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("bi", ["bisect"]),
        ("run --stack 2025.1", ["2025.1.0", "2025.1.1"]),
        ("exec --adapter v", ["v1", "v2"]),
        ("probe --loader s", ["system"]),
        ("run --device reference : int", ["integrated"]),  # as bash splits it
        ("run --fault transfer-l", ["transfer-leaks"]),
        ("run suites/context-ownership/kee", ["suites/context-ownership/keep.py"]),
        ("run min", ["mine/", "mine/a.py"]),
        ("bisect --axis loader --good 1.22", ["1.22.0"]),
    ],
)
def test_bash(program, tmp_path, words, offered):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/a.py").touch()
    script = f"""
        eval "$(_ZELIT_COMPLETE=bash_source zelit)"
        COMP_WORDS=(zelit {words}) COMP_CWORD={len(words.split())}
        _zelit_completion zelit
        echo "${{COMPREPLY[@]}}"
    """
    env = os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", script], env=env, cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout.split(), done.stderr) == (offered, "")


@pytest.mark.parametrize(("shell", "current"), [("zsh", "3"), ("fish", "reference:int")])
def test_other_shells(zelit, shell, current):
    asked = {"COMP_WORDS": "zelit run --device reference:int", "COMP_CWORD": current}
    done = zelit(env=asked | {"_ZELIT_COMPLETE": f"{shell}_complete"})
    assert "reference:integrated" in done.stdout
    assert "discrete" not in done.stdout
