import textwrap

import pytest

from zelit.trace.ledger import Ledger


@pytest.fixture
def ledger(on_stack):
    def run(body, **options):
        source = "from zelit.harness import case, kernels\nwith case() as t:\n"
        source += textwrap.indent(textwrap.dedent(body), "    ")
        done = on_stack(source, env={"UR_L0_DEBUG": "1"}, **options)
        return list(Ledger().read(done.stderr.encode().splitlines()))

    return run
