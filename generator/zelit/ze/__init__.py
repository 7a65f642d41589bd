"""The Level Zero ABI description, and the C declarations and ctypes bindings made from it.

Private to zelit. It uses the standard library only, because it runs in a stack's interpreter.
"""

__all__: list[str] = []
