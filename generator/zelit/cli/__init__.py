"""The click commands, which only parse and print. Private."""

__all__: list[str] = []
