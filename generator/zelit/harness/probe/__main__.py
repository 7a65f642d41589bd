"""`python -m zelit.harness.probe REQUEST FD`: take its steps, and answer in JSON lines on FD.

The answers have a descriptor of their own, since the stack prints what it likes to the other two.
"""

import json
import os
import sys
from typing import Any, TextIO

from zelit.harness.probe import libraries, plan
from zelit.harness.probe.api import Api
from zelit.harness.probe.plan import Request, StepError, UnsupportedError
from zelit.harness.probe.steps import Steps
from zelit.trace import markers
from zelit.ze.bindings import ZeError


class _Arm:
    def __init__(self, asked: Request, answers: TextIO) -> None:
        self._request, self._answers = asked, answers

    def take(self, step: str) -> bool:
        """Whether the arm can go on after this step."""
        markers.write(markers.SAY, plan.heading(step))
        try:
            if step == plan.START:
                self._steps = Steps(self._start(), self._request)
            status, detail = plan.PASS, self._steps.by_name[step]() or ""
        except UnsupportedError as error:
            status, detail = plan.UNSUPPORTED, str(error)
        except ZeError as error:
            self._answer(facts={"call": error.call, "result": error.result})
            status, detail = plan.FAIL, str(error)
        except StepError as error:
            status, detail = plan.FAIL, str(error)
        except Exception as error:  # dpctl's have no common base
            status, detail = plan.FAIL, f"{type(error).__name__}: {error}"
        self._answer(
            step=step, status=status, detail=detail, facts={"libraries": libraries.loaded()}
        )
        return status == plan.PASS or (status == plan.UNSUPPORTED and step != plan.START)

    def _start(self) -> Api:
        api: Api
        if self._request.api == plan.RAW:
            from zelit.harness.probe.raw import RawApi

            api = RawApi()
        else:
            from zelit.harness.probe.sycl import SyclApi

            api = SyclApi(self._request)
        facts = api.describe()
        self._answer(facts=facts)
        # A runtime without the adapter ignores the request, silently.
        if self._request.api != plan.DEFAULT and facts.get("adapter") not in (
            None,
            self._request.api,
        ):
            raise UnsupportedError(f"this runtime has no adapter {self._request.api}")
        return api

    def _answer(self, **answer: Any) -> None:
        print(json.dumps(answer), file=self._answers, flush=True)


def main() -> None:
    asked = Request(**json.loads(sys.argv[1]))
    arm = _Arm(asked, os.fdopen(int(sys.argv[2]), "w", closefd=False))
    if not all(map(arm.take, asked.steps)) or plan.EXIT not in asked.steps:
        os._exit(0)  # destructors on a broken stack would bury the failure under their own


if __name__ == "__main__":
    main()
