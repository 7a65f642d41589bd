// Device code in a file of its own.

__attribute__((sycl_device)) int triple(int value) {
  return 3 * value;
}
