"""Finding the release, loader, driver or library that changed a case."""
