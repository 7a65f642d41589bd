"""Leaks a pool and 40 events of its own, while another thread copies through SYCL."""

import ctypes
import threading
from ctypes import byref, c_uint32, c_void_p

import dpctl
from dpctl.memory import MemoryUSMDevice

CONTEXT_DESC, POOL_DESC, EVENT_DESC = 0xD, 0x10, 0x11
loader = ctypes.CDLL("libze_loader.so.1")


def describe(stype, *fields):
    return (c_uint32 * 8)(stype, 0, 0, 0, *fields)


def create(function, *arguments):
    handle = c_void_p()
    assert function(*arguments, byref(handle)) == 0
    return handle


def copy():
    while not is_over.is_set():
        target.copy_from_device(source)
        has_copied.set()


queue = dpctl.SyclQueue()
source, target = (MemoryUSMDevice(4 << 20, queue=queue) for _ in range(2))
has_copied, is_over = threading.Event(), threading.Event()
loader.zeInit(0)
driver = create(loader.zeDriverGet, byref(c_uint32(1)))
context = create(loader.zeContextCreate, driver, describe(CONTEXT_DESC))

thread = threading.Thread(target=copy)
thread.start()
has_copied.wait()
pool = create(loader.zeEventPoolCreate, context, describe(POOL_DESC, 1, 40), 0, None)
for index in range(40):
    create(loader.zeEventCreate, pool, describe(EVENT_DESC, index))
is_over.set()
thread.join()
