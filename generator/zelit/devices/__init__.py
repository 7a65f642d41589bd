"""What is under the loader: hardware, the reference device or the emulated card. Private."""
