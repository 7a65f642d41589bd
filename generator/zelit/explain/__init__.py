"""`zelit explain`: any log -> lines -> events -> a ledger for each process -> an explanation."""

__all__: list[str] = []
