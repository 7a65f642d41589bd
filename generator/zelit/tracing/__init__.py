"""`zelit trace`: running any program, and collecting its trace. Private."""
