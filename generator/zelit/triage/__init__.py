"""diff, bisect and report. Private."""

__all__: list[str] = []
