from zelit.harness.probe.plan import *  # noqa: F403
from zelit.harness.probe.plan import Request

Plan = Request
