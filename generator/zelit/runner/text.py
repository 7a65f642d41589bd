"""Text from logs and devices, made safe for a terminal and for XML."""

import re

OUR_ERROR = "zelit: error: "


def printable(text: str) -> str:
    """Spell out what a terminal would obey or XML refuse. Line ends and tabs stay."""
    return "".join(
        each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text
    )


def one_line(text: str) -> str:
    """The same, for text that must not start a line of its own."""
    return printable(re.sub(r"\s*\n\s*", " ", text)).rstrip()


def last_words(output: str) -> str:
    """What a program said as it failed: its own error if it is zelit, else its last few lines."""
    _, found, error = output.rpartition(OUR_ERROR)
    if found:
        return one_line(error.partition("\nzelit: ")[0])
    return one_line("\n".join(output.strip().splitlines()[-3:]))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
