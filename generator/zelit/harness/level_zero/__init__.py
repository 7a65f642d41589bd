"""Level Zero's objects, under the SYCL wrappers, the cases with no SYCL and the probe alike.

The probe runs this in the user's own interpreter, so it needs Python 3.10 and nothing else.
"""
