"""The catalogue, provisioning and native builds. Private."""

__all__: list[str] = []
