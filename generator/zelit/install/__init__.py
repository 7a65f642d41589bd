"""The cache, and putting packages and native builds into it. Private."""
