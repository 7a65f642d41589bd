"""`slurm://PARTITION[/FOLDER]`: Slurm's own commands, and a file system that the nodes share."""

from zelit.remote.slurm.submission import target

__all__ = ["target"]
