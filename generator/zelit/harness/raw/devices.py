from zelit.harness.level_zero.devices import CHOICE

__all__ = ["CHOICE"]
