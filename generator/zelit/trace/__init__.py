"""Log dialects -> events -> ledger -> findings, with the standard library alone. Private."""

__all__: list[str] = []
