"""Conformance tests for SYCL / Level Zero interop.

The public interface is the `zelit` command, `zelit.harness` (what a case imports) and
`zelit.runner.configure` (what a lit.cfg.py calls). Every other name in this package is private.
"""

__all__: list[str] = []
