"""Calling sinfo, sbatch, squeue and scancel."""

import os
import shutil
import subprocess

from zelit.errors import ZelitError
from zelit.remote import payload
from zelit.runner.text import last_words

_PROGRAMS = ("sinfo", "sbatch", "squeue", "scancel")
_CLUSTER_VARIABLES = ("SBATCH_CLUSTERS", "SLURM_CLUSTERS")
# The user's defaults for sbatch apply. Those for the others would hide jobs, or ask questions.
_IGNORED = ("SINFO_", "SQUEUE_", "SCANCEL_", "SBATCH_WAIT", *_CLUSTER_VARIABLES)


def check_installed() -> None:
    for program in _PROGRAMS:
        if not shutil.which(program):
            raise ZelitError(f"slurm:// needs the program {program}, and it is not on PATH")


def chosen_clusters() -> str | None:
    """Where the user's jobs go, if not to the local cluster. Only sbatch reads both variables."""
    return next(filter(None, map(os.environ.get, _CLUSTER_VARIABLES)), None)


def call(program: str, *arguments: str, clusters: str | None) -> str:
    # sbatch would export our GPU variables, and the node would take them for the scheduler's.
    # Those that should reach the job travel in its job.json.
    variables = {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith(_IGNORED) or payload.affects_cases(name))
    }
    done = subprocess.run(
        [program, *([f"--clusters={clusters}"] if clusters else []), *arguments],
        env=variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        start_new_session=True,  # Ctrl-C must not cost us the number of a job to cancel
    )
    if done.returncode:
        raise ZelitError(last_words(done.stderr) or f"{program} ended with {done.returncode}")
    return done.stdout


def table(program: str, *options: str, clusters: str | None) -> list[list[str]]:
    """The last option is a format with | between its fields. Other lines are left out."""
    bars = options[-1].count("|")
    lines = call(program, "--noheader", *options, clusters=clusters).splitlines()
    return [row for line in lines if len(row := line.split("|", bars)) > bars]
