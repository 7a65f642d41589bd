"""Writing a program as a test with no zelit in it: in C++, or in Python with dpctl alone."""
