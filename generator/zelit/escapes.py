"""Text from logs, devices and users, made safe for a terminal and for XML."""


def printable(text: str, *, kept: str = "\n\t", only_ascii: bool = False) -> str:
    """Spell out what a terminal would obey or XML refuse, but for the characters in `kept`."""

    def is_plain(each: str) -> bool:
        return each in kept or (each.isprintable() and (each.isascii() or not only_ascii))

    return "".join(each if is_plain(each) else ascii(each)[1:-1] for each in text)
