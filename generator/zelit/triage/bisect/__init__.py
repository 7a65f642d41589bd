"""Finding the release, loader or driver that changed a case."""
