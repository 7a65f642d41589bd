"""A setting: all that the cases of one adapter run with and are judged by."""

import shlex
import sysconfig
from dataclasses import dataclass, replace
from pathlib import Path

from zelit.profiles import profile
from zelit.runner import crash, skip_reasons
from zelit.runner.baseline import Baseline
from zelit.runner.commands import TRACE_FILTER
from zelit.stacks import catalogue
from zelit.stacks.environment import Environment
from zelit.stacks.features import NUMBA_DPEX, PROFILE, TRACE_VALUES
from zelit.stacks.observation import Observation

# Each case says for itself whether pooling is on, and v1 takes any value of these for off.
_POOLING = ("SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR", "UR_L0_DISABLE_USM_ALLOCATOR")


@dataclass(frozen=True)
class Setting:
    adapter: str
    summary: str
    options: dict[str, str]
    variables: dict[str, str]
    environment: Environment
    features: set[str]
    skip_reasons: dict[str, str]  # by missing feature
    profile_prefix: str
    baseline: Baseline
    careful: bool  # it may be a GPU

    @classmethod
    def of(cls, environment: Environment, observed: Observation, suites: Path) -> "Setting":
        stack, options = environment.stack, environment.selection.options()
        known = profile.find(profile.load_all(suites), profile.Key.of(stack, observed))
        variables = {k: v for k, v in environment.variables.items() if k not in _POOLING}
        variables |= observed.choice
        variables["PATH"] = f"{sysconfig.get_path('scripts')}:{variables['PATH']}"  # for filecheck
        variables.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread per core
        # The OpenCL runtime under a simulated device would report each crash as its own.
        variables.setdefault("CL_DISABLE_STACK_TRACE", "1")
        variables["ZELIT_BACKTRACE"] = str(crash.handler())
        healthy = {name: value for name, value in options.items() if name != "fault"}
        extras = {PROFILE: known, NUMBA_DPEX: stack.name == catalogue.NUMBA_DPEX_RELEASE}
        return cls(
            adapter=observed.adapter,
            summary=observed.summary(stack.name),
            options=options,
            variables=variables,
            environment=environment,
            features=observed.features | {name for name, present in extras.items() if present},
            skip_reasons=skip_reasons.by_feature(observed, spell_options(healthy)),
            profile_prefix=known.prefix if known else "",
            baseline=Baseline(
                suites, stack.release, observed.adapter, observed.features, observed.driver_version
            ),
            careful=environment.device.backend.cases_at_once == 1,
        )

    def lacks(self, case_text: str) -> set[str]:
        """The features that don't hold for this case: a profile that it wasn't rendered with."""
        return set() if f"# {self.profile_prefix}" in case_text else {PROFILE}

    def for_case(self, case_text: str) -> "Setting":
        return replace(self, features=self.features - self.lacks(case_text))

    def substitutions(self, case_text: str, trace: Path) -> list[tuple[str, str]]:
        commands = {
            "%python": [str(self.environment.python), "-P"],  # -P: its neighbours aren't modules
            "%ledger": [*TRACE_FILTER, "--save", str(trace)],
            "%raw": [*TRACE_FILTER, "--plain", str(trace)],
            "%profile": [self.profile_prefix],
        }
        if "%dpex-python" in case_text and {NUMBA_DPEX, TRACE_VALUES} <= self.features:
            # Installed only now: it is gigabytes, and most runs on this stack don't want it.
            commands["%dpex-python"] = [*self.environment.numba_dpex_command(), "-P"]
        # lit goes on substituting in what it has substituted, so a path's % is doubled.
        return [(name, shlex.join(words).replace("%", "%%")) for name, words in commands.items()]


def spell_options(options: dict[str, str]) -> str:
    return shlex.join(word for name, value in options.items() for word in (f"--{name}", value))
