"""Running where the GPUs are. docs/remote.md is the manual.

A job is one zelit command in a folder of its own. A target starts jobs from a bundle, and sees to
it that what each writes appears in its folder here. All else reads those folders alone.
"""
