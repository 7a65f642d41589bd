"""Rules, axes, the expectation model and rendering. Private."""

__all__: list[str] = []
