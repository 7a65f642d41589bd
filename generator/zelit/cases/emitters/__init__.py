"""Writing a program as the text of a case."""
