"""The catalogue of releases, and provisioning a selection. Private."""

__all__: list[str] = []
