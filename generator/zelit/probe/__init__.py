"""`zelit probe`: what is on this host, and whether its GPUs work alone and together."""
