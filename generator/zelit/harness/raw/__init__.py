"""Level Zero with no SYCL in the process: the `t` of `case(sycl=False)`."""
