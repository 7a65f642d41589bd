"""Running a case once for each of its allocations, with that one failing."""
