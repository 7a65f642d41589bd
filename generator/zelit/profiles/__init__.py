"""Calibration, and what it measured. Private."""

__all__: list[str] = []
