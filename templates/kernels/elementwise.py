"""The kernels that cases launch, written with numba-dpex.

Each is a range kernel over the payload's shape, for arrays of 1 to 3 dimensions. `first` skips the
guard rows before the payload.
"""

import numba_dpex as dpex


@dpex.device_func
def element(item, a, first):
    """The index in `a` of this work-item's element. Numba keeps only the branch for `a.ndim`."""
    if a.ndim == 1:
        return (first + item.get_id(0),)
    if a.ndim == 2:
        return (first + item.get_id(0), item.get_id(1))
    return (first + item.get_id(0), item.get_id(1), item.get_id(2))


@dpex.kernel
def affine(item, a, first, scale, shift):
    here = element(item, a, first)
    a[here] = a[here] * scale + shift


@dpex.kernel
def fill(item, a, first, start, step):
    # Without the cast float32 * int64 is a float64, which many GPUs lack.
    a[element(item, a, first)] = start + step * a.dtype.type(item.get_linear_id())


@dpex.kernel
def copy(item, source, source_first, target, target_first):
    target[element(item, target, target_first)] = source[element(item, source, source_first)]


# What each kernel takes after its item: an "index" is an int64, a "value" has the element type.
PARAMETERS = {
    affine: ("array", "index", "value", "value"),
    fill: ("array", "index", "value", "value"),
    copy: ("array", "index", "array", "index"),
}
