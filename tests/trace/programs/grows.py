"""Keeps 8 MiB more in each round, beside memory that it frees again, and frees all at exit."""

import dpctl
from dpctl.memory import MemoryUSMDevice

queue = dpctl.SyclQueue()
kept = []
for _ in range(8):
    scratch = MemoryUSMDevice(16 << 20, queue=queue)
    kept.append(MemoryUSMDevice(8 << 20, queue=queue))
    del scratch
