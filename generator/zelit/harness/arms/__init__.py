"""The former name of probe/, until its last callers have moved."""
