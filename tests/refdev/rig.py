"""Raw Level Zero, made brief. Scenarios get a Rig, in the stack's interpreter: see conftest.py."""

import ctypes
import os
from array import array
from contextlib import contextmanager
from pathlib import Path

from zelit.ze.bindings import Loader, ZeError, constant, struct


class Rig:
    FOREVER = 2**64 - 1
    FRESH, FREED = b"\xcd", b"\xdd"
    struct = staticmethod(struct)
    constant = staticmethod(constant)
    read = staticmethod(ctypes.string_at)

    def __init__(self):
        self.ze = Loader()
        self.call, self.list = self.ze.call, self.ze.list
        self.call("zeInit", 0)
        self.driver = self.list("zeDriverGet")[0]
        self.devices = self.list("zeDeviceGet", self.driver)
        self.device = self.devices[0]
        self.context = self.new_context()

    @contextmanager
    def refused(self, ending):
        try:
            yield
        except ZeError as error:
            assert error.result.endswith(ending), error
        else:
            raise AssertionError(f"expected {ending}, but the call succeeded")

    def new_context(self):
        return self.call("zeContextCreate", self.driver, struct("ze_context_desc_t"))

    def filled(self, call, struct_name, handle, **fields):
        properties = struct(struct_name, **fields)
        self.call(call, handle, properties)
        return properties

    def alloc(self, kind="host", size=16, *, alignment=0, device=None, data=b""):
        host, on_device = struct("ze_host_mem_alloc_desc_t"), struct("ze_device_mem_alloc_desc_t")
        device = device or self.device
        name, *arguments = {
            "host": ("zeMemAllocHost", host, size, alignment),
            "device": ("zeMemAllocDevice", on_device, size, alignment, device),
            "shared": ("zeMemAllocShared", on_device, host, size, alignment, device),
        }[kind]
        pointer = self.call(name, self.context, *arguments)
        if data:
            self.copy(self.immediate(synchronous=True), pointer, data, len(data))
        return pointer

    def free(self, pointer, policy=None):
        if policy is None:
            return self.call("zeMemFree", self.context, pointer)
        flag = constant(f"ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_{policy}_FREE")
        desc = struct("ze_memory_free_ext_desc_t", freePolicy=flag)
        return self.call("zeMemFreeExt", self.context, desc, pointer)

    def fetch(self, pointer, size):
        """Bytes, as the device reads them."""
        copy = ctypes.create_string_buffer(size)
        self.copy(self.immediate(synchronous=True), copy, pointer, size)
        return copy.raw

    def host_can_read(self, pointer):
        """Asks the kernel to read the byte, which gives an error where we would get a signal."""
        reader, writer = os.pipe()
        count = ctypes.CDLL(None).write(writer, ctypes.c_void_p(pointer), 1)
        os.close(reader)
        os.close(writer)
        return count == 1

    def queue_desc(self, synchronous=False, in_order=True, ordinal=0):
        mode = constant(f"ZE_COMMAND_QUEUE_MODE_{'' if synchronous else 'A'}SYNCHRONOUS")
        flags = constant("ZE_COMMAND_QUEUE_FLAG_IN_ORDER") if in_order else 0
        return struct("ze_command_queue_desc_t", mode=mode, flags=flags, ordinal=ordinal)

    def immediate(self, device=None, **options):
        desc = self.queue_desc(**options)
        return self.call("zeCommandListCreateImmediate", self.context, device or self.device, desc)

    def queue(self, **options):
        desc = self.queue_desc(**options)
        return self.call("zeCommandQueueCreate", self.context, self.device, desc)

    def regular(self):
        desc = struct("ze_command_list_desc_t", flags=constant("ZE_COMMAND_LIST_FLAG_IN_ORDER"))
        return self.call("zeCommandListCreate", self.context, self.device, desc)

    def event(self, chained=None):
        desc = struct("ze_event_pool_desc_t", count=1, pNext=chained)
        pool = self.call("zeEventPoolCreate", self.context, desc, 0, None)
        return self.call("zeEventCreate", pool, struct("ze_event_desc_t"))

    def counter_event(self, source="zex"):
        if source == "pool":
            return self.event(struct("ze_event_pool_counter_based_exp_desc_t"))
        name, desc = "zeEventCounterBasedCreate", "ze_event_counter_based_desc_t"
        if source == "zex":
            name, desc = "zexCounterBasedEventCreate2", "zex_counter_based_event_desc_t"
            self.ze.bind_extension(self.driver, name)
        return self.call(name, self.context, self.device, struct(desc))

    def append(self, what, commands, *arguments, signal=None, waits=()):
        self.call(f"zeCommandListAppend{what}", commands, *arguments, signal, len(waits), [*waits])

    def copy(self, commands, destination, source, size, **events):
        self.append("MemoryCopy", commands, destination, source, size, **events)

    def fill(self, commands, destination, pattern, size, **events):
        self.append("MemoryFill", commands, destination, pattern, len(pattern), size, **events)

    def signal(self, event):
        self.call("zeEventHostSignal", event)

    def finish(self, commands):
        self.call("zeCommandListHostSynchronize", commands, self.FOREVER)

    def assert_pending(self, handle, synchronize="zeCommandListHostSynchronize"):
        """A wait that can only time out, since the test holds the work back."""
        for timeout in (0, 5_000_000):
            with self.refused("NOT_READY"):
                self.call(synchronize, handle, timeout)

    def spirv(self, name="affine-int32-1d"):
        return Path(os.environ["KERNELS"], f"{name}.spv").read_bytes()

    def module(self, binary, **fields):
        desc = struct("ze_module_desc_t", inputSize=len(binary), pInputModule=binary, **fields)
        module, log = self.call("zeModuleCreate", self.context, self.device, desc)
        self.call("zeModuleBuildLogDestroy", log)
        return module

    def kernel(self, module, name="affine"):
        return self.call("zeKernelCreate", module, struct("ze_kernel_desc_t", pKernelName=name))

    def affine_arguments(self, pointer, count, scale, shift, code="i"):
        size = array(code).itemsize
        integers = [array("Q", [n]).tobytes() for n in (count, size, pointer, count, size, 0)]
        return integers + [array(code, [n]).tobytes() for n in (scale, shift)]

    def launch(self, commands, kernel, arguments, count, **events):
        for index, value in enumerate(arguments):
            self.call("zeKernelSetArgumentValue", kernel, index, len(value), value)
        groups = struct("ze_group_count_t", groupCountX=count, groupCountY=1, groupCountZ=1)
        self.append("LaunchKernel", commands, kernel, groups, **events)

    def run(self, kernel, *arguments, groups=(1, 1, 1)):
        """Launch and wait. An argument is bytes, or a pointer or a handle."""
        for index, argument in enumerate(arguments):
            value = argument if isinstance(argument, bytes) else self.pack([argument], "Q")
            self.call("zeKernelSetArgumentValue", kernel, index, len(value), value)
        counts = {f"groupCount{axis}": count for axis, count in zip("XYZ", groups, strict=True)}
        commands = self.immediate(synchronous=True)
        self.append("LaunchKernel", commands, kernel, struct("ze_group_count_t", **counts))

    def image_desc(self, shape, layout="8", kind="UINT", **fields):
        """`shape` starts with the width."""
        channels = struct(
            "ze_image_format_t",
            layout=constant(f"ZE_IMAGE_FORMAT_LAYOUT_{layout}"),
            type=constant(f"ZE_IMAGE_FORMAT_TYPE_{kind}"),
            **{name: index for index, name in enumerate("xyzw")},
        )
        sides = dict(zip(("width", "height", "depth"), shape, strict=False))
        fields = {"type": constant(f"ZE_IMAGE_TYPE_{len(shape)}D"), **sides, **fields}
        return struct("ze_image_desc_t", format=channels, **fields)

    def image(self, *description, data=None, **fields):
        desc = self.image_desc(*description, **fields)
        image = self.call("zeImageCreate", self.context, self.device, desc)
        if data:
            self.append("ImageCopyFromMemory", self.immediate(synchronous=True), image, data, None)
        return image

    def pixels(self, image, size, region=None):
        copy = ctypes.create_string_buffer(size)
        self.append("ImageCopyToMemory", self.immediate(synchronous=True), copy, image, region)
        return copy.raw

    def pack(self, values, code="i"):
        return array(code, values).tobytes()

    def run_affine(self, kind="shared", **module_fields):
        """What a device leaves when told to map [1, 2, 3, 4] to [12, 22, 32, 42]."""
        memory = self.alloc(kind, data=self.pack([1, 2, 3, 4]))
        kernel, done = self.kernel(self.module(self.spirv(), **module_fields)), self.event()
        arguments = self.affine_arguments(memory, 4, 10, 2)
        self.launch(self.immediate(), kernel, arguments, 4, signal=done)
        self.call("zeEventHostSynchronize", done, self.FOREVER)
        return array("i", self.fetch(memory, 16)).tolist()
