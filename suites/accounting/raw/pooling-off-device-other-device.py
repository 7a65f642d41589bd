# Generated from templates/accounting/raw.py.j2; edit that, then run `zelit generate`.
# CASE: accounting/raw/pooling-off-device-other-device.py
# PARAMS: pooling=off memory=device away=other-device
# REQUIRES: device-usm, two-devices, profile
# RUN: env UR_L0_DEBUG=1 SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
# RUN: %raw | filecheck --check-prefix=LAUNCHES "%s"
# RUN: %raw | filecheck --check-prefix=%profile "%s"
from zelit.harness import case, kernels

with case() as t:
    home = t.context("home")
    away = t.context("away", device=1)
    mine = home.alloc_device("mine", range(12))
    buffer = home.make_buffer(mine, ownership="keep")
    home.run(kernels.affine, buffer, 1, 99)
    away.run(kernels.affine, buffer, 2, 99)

    # S22 a buffer works in other contexts.
    # CHECK: data [297, 299, 301, 303, 305, 307, 309, 311, 313, 315, 317, 319] guards whole of=buffer
    t.print(buffer)
    buffer.release()
    mine.free()
    memory = home.alloc_device("memory", range(12))
    buffer = home.make_buffer(memory, ownership="transfer")
    home.run(kernels.affine, buffer, 1, 99)
    away.run(kernels.affine, buffer, 2, 99)

    # CHECK: data [297, 299, 301, 303, 305, 307, 309, 311, 313, 315, 317, 319] guards whole of=buffer
    t.print(buffer)
    buffer.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: {{0.findings|no.values}}

# A02 a kernel runs where it was submitted, and changes its data and nothing else.
# LAUNCHES-COUNT-4: [trace] zeCommandListAppendLaunchKernel
# LAUNCHES-NOT: [trace] zeCommandListAppendLaunchKernel

# A01 every allocation is freed exactly once, in its own context, and nothing else is.
# The model says which frees there are, and each profile how many lines they take.
#
# 2024.2.1/v1/discrete, 2025.0.5/v1/discrete, 2025.1.1/v1/discrete:
# 0 kept + 1 transferred + 2 scratch + 8 probes = 11
# RAW-516AA2: ] begin
# RAW-516AA2-COUNT-11: ZE ---> zeMemFree
# RAW-516AA2-NOT: ZE ---> zeMemFree
#
# 2024.2.1/v1/integrated, 2025.0.5/v1/integrated, 2025.1.1/v1/integrated:
# 0 kept + 1 transferred + 4 scratch + 8 probes = 13
# RAW-6FB90A: ] begin
# RAW-6FB90A-COUNT-13: ZE ---> zeMemFree
# RAW-6FB90A-NOT: ZE ---> zeMemFree
#
# 2025.2.2/v1/discrete:
# 0 kept + 1 transferred + 2 scratch + 0 probes = 3
# RAW-14FFCB: ] begin
# RAW-14FFCB-COUNT-3: ZE ---> zeMemFree
# RAW-14FFCB-NOT: ZE ---> zeMemFree
#
# 2025.2.2/v1/integrated:
# 0 kept + 1 transferred + 4 scratch + 0 probes = 5
# RAW-6D8608: ] begin
# RAW-6D8608-COUNT-5: ZE ---> zeMemFree
# RAW-6D8608-NOT: ZE ---> zeMemFree
#
# 2025.2.2/v2/discrete:
# 0 kept + 1 transferred + 0 scratch + 0 probes = 1
# RAW-4CCFD2: ] begin
# RAW-4CCFD2-COUNT-1: ZE ---> zeMemFree
# RAW-4CCFD2-NOT: ZE ---> zeMemFree
#
# 2025.3.3/v1/discrete, 2026.0.0/v1/discrete, 2026.1.2/v1/discrete, 2026.2.1/v1/battlemage,
# 2026.2.1/v1/discrete, 2026.2.1/v1/emulated/8086:e20b/1.15.39122,
# 2026.2.1/v1/emulated/8086:e223/1.15.39122:
# 1 kept + 1 transferred + 2 scratch + 0 probes = 4
# RAW-4303F7: ] begin
# RAW-4303F7-COUNT-4: [trace] zeMemFree
# RAW-4303F7-NOT: [trace] zeMemFree
#
# 2025.3.3/v1/integrated, 2026.0.0/v1/integrated, 2026.1.2/v1/integrated,
# 2026.2.1/v1/emulated/8086:64a0/1.15.39122, 2026.2.1/v1/integrated:
# 1 kept + 1 transferred + 4 scratch + 0 probes = 6
# RAW-ACBEF9: ] begin
# RAW-ACBEF9-COUNT-6: [trace] zeMemFree
# RAW-ACBEF9-NOT: [trace] zeMemFree
#
# 2025.3.3/v2/discrete, 2026.0.0/v2/discrete, 2026.1.2/v2/discrete, 2026.2.1/v2/battlemage,
# 2026.2.1/v2/discrete, 2026.2.1/v2/emulated/8086:e20b/1.15.39122,
# 2026.2.1/v2/emulated/8086:e223/1.15.39122:
# 1 kept + 1 transferred + 2 scratch + 16 probes = 20
# RAW-EDB0D3: ] begin
# RAW-EDB0D3-COUNT-20: [trace] zeMemFree
# RAW-EDB0D3-NOT: [trace] zeMemFree
#
# 2025.3.3/v2/integrated:
# 1 kept + 1 transferred + 4 scratch + 16 probes = 22
# RAW-2A6EA8: ] begin
# RAW-2A6EA8-COUNT-22: [trace] zeMemFree
# RAW-2A6EA8-NOT: [trace] zeMemFree
#
# 2026.0.0/v2/integrated, 2026.1.2/v2/integrated, 2026.2.1/v2/emulated/8086:64a0/1.15.39122,
# 2026.2.1/v2/integrated:
# 1 kept + 1 transferred + 4 scratch + 16 probes = 22
# RAW-2DBC95: ] begin
# RAW-2DBC95-COUNT-22: [trace] zeMemFree
# RAW-2DBC95-NOT: [trace] zeMemFree
