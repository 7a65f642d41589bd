"""diff, bisect, probe and report. Private."""

__all__: list[str] = []
