"""SYCL's objects over Level Zero's, through dpctl and the bridge."""
