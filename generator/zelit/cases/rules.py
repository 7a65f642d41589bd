"""Moved to zelit.program.rules."""

from zelit.program.rules import ID, RULES, Rule, cite

__all__ = ["ID", "RULES", "Rule", "cite"]
