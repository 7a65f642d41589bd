"""The program that `zelit probe` runs for each arm, in the interpreter that it examines.

It needs Python 3.10, no compiler, and dpctl for the SYCL arms alone.
"""
