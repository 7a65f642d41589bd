"""What a case imports. It runs in the stack's interpreter, on dpctl and numpy."""
