"""Fitting text from logs, devices and other programs into our messages."""

import re

from zelit.escapes import printable

__all__ = ["OUR_ERROR", "counted", "last_words", "one_line", "printable"]

OUR_ERROR = "zelit: error: "


def one_line(text: str) -> str:
    """Printable text that starts no line of its own."""
    return printable(re.sub(r"\s*\n\s*", " ", text)).rstrip()


def last_words(output: str) -> str:
    """What a program said as it failed: its own error if it is zelit, else its last few lines."""
    _, found, error = output.rpartition(OUR_ERROR)
    if found:
        return one_line(error.partition("\nzelit: ")[0])
    return one_line("\n".join(output.strip().splitlines()[-3:]))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
