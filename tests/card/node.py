"""A render node with no driver on it, for what Intel's driver never does. See conftest.py."""

import ctypes
import fcntl
import mmap
import os
import struct
from contextlib import contextmanager


class Node:
    BASE, SIZE = 0x10_0000, 0x1_0000  # of the one object that `start` binds
    END = 0x0A << 23  # MI_BATCH_BUFFER_END
    FENCE, DATA = 0x800, 0x1000  # offsets in the object; the batch is at 0

    def ioctl(self, request, layout, *values):
        """The argument's fields after the call. Those after `layout` are zeros."""
        argument = bytearray(struct.pack(layout, *values).ljust(request >> 16 & 0x3FFF, b"\0"))
        fcntl.ioctl(self.file, request, argument)
        return struct.unpack_from(layout, argument)

    @contextmanager
    def refused(self, number):
        try:
            yield
        except OSError as error:
            assert error.errno == number, error
        else:
            raise AssertionError(f"expected errno {number}, but the call succeeded")

    def open(self):
        self.file = os.open("/dev/dri/renderD128", os.O_RDWR)

    def create(self, size, placement=2):
        return self.ioctl(0xC0386441, "QQIIII", 0, size, placement, 0, 0, 0)[-1]

    def view(self, handle, size):
        offset = self.ioctl(0xC0286442, "QIIQ", 0, handle, 0, 0)[-1]
        call = ctypes.CDLL(None).mmap  # Python's would hold the size against the node's
        call.restype = ctypes.c_void_p
        access, words = mmap.PROT_READ | mmap.PROT_WRITE, ctypes.c_uint64
        address = call(None, words(size), access, mmap.MAP_SHARED, self.file, words(offset))
        return (ctypes.c_char * size).from_address(address)

    def bind(self, handle, address, size, *, operation=0, flags=0):
        bind = (0, handle, 0, 0, size, address, operation, flags)
        self.ioctl(0x40886445, "QIIII QIIQQQII", 0, self.vm, 0, 0, 1, *bind)

    def start(self):
        self.open()
        self.vm = self.ioctl(0xC0206443, "QII", 0, 0, 0)[-1]
        self.queue = self.ioctl(0xC0306446, "QHHIII", 0, 1, 1, self.vm, 0, 0)[-1]
        self.handle = self.create(self.SIZE)
        self.memory = self.view(self.handle, self.SIZE)
        self.bind(self.handle, self.BASE, self.SIZE)

    def run(self, *words):
        """Executes the commands, and waits for their end. EIO if the queue is banned first."""
        struct.pack_into(f"{len(words) + 1}I", self.memory, 0, *words, self.END)
        struct.pack_into("Q", self.memory, self.FENCE, 0)
        sync = ctypes.create_string_buffer(struct.pack("QIIQQ", 0, 2, 1, self.BASE + self.FENCE, 1))
        self.ioctl(0x40386449, "QIIQQH", 0, self.queue, 1, ctypes.addressof(sync), self.BASE, 1)
        fence = ctypes.addressof(self.memory) + self.FENCE
        self.ioctl(0xC048644A, "QQQQQqI", 0, fence, 0, 1, 2**64 - 1, -1, self.queue)

    def banned(self):
        return self.ioctl(0xC0286448, "QIIQ", 0, self.queue, 0, 0)[-1]

    def store(self, address, value):
        """MI_STORE_DATA_IMM."""
        return (0x20 << 23 | 2, address, 0, value)

    def word(self, offset):
        return struct.unpack_from("I", self.memory, offset)[0]
