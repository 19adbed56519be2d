"""Offsets beyond 32 bits, without the memory that they span, which tests/safety/test_far_apart.py has."""

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.core.layout import WORD, Axis, Layout, Space
from clarray_ops.dispatch.explaining import Placeholder
from clarray_ops.runtime import sources
from clarray_ops.runtime.builds import build
from clarray_ops.runtime.packing import pack_table
from tests.kernels.machines import DESKTOP, H100, planned_for

FAR = 2**32 * WORD  # bytes, which are too many for 32 bits even if a kernel counts words
IMAGES = (3, 48, 64, 3)
CALLS = {
    "map": (clo.negative, {}),
    "gather": (clo.take, {"indices": [2, 0, 1], "axis": 2}),
    "blocks": (clo.space_to_batch_nd, {"block_shape": (2, 2)}),
    "nearest": (clo.resize, {"new_shape": (31, 77), "layout": "NHWC", "method": "nearest"}),
    "shrink": (clo.resize, {"new_shape": (24, 40), "layout": "NHWC"}),
    "enlarge": (clo.resize, {"new_shape": (96, 128), "layout": "NHWC"}),
    "fixed point": (clo.resize, {"new_shape": (24, 31), "layout": "NHWC", "compat": "pillow"}),
    "column": (clo.reduce_max, {"axis": 0}),
    "short row": (clo.argmax, {"axis": 3}),
    "narrow column": (clo.reduce_sum, {"axis": (1, 2)}),
    "scan across": (clo.cumsum, {"axis": 0}),
    "scan along": (clo.cumsum, {"axis": 2}),
}


def spread(shape, dtype, stride):
    layout = Layout.contiguous(shape, np.dtype(dtype))
    return Placeholder(layout._replace(strides=(stride or layout.strides[0], *layout.strides[1:])))


@pytest.mark.every_case
@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
@pytest.mark.parametrize("name", CALLS)
def test_a_few_elements_far_apart_take_wide_indices(name, profile):
    function, keywords = CALLS[name]
    with planned_for(profile):
        near = clo.explain(function, clo.ArraySpec(IMAGES, "u1"), **keywords)
        assert not any(launch.wide for launch in near.launches)
        for source, target in [(FAR, None), (-FAR, None), (None, FAR), (None, -FAR)]:
            a, out = spread(IMAGES, "u1", source), spread(near.shape, near.dtype, target)
            launches = clo.explain(function, a, out=out, **keywords).launches
            widths = {launch.wide for launch in launches if reaches_far(launch)}
            assert widths == {True}, (source, target)


def reaches_far(launch):
    return any(np.ptp(view.layout.extent) >= FAR for view in launch.operands if view)


LOCATE = """
KERNEL points(TABLE(Axis) space, TABLE(idx) numbers, global Point *found)
{
    found[get_global_id(0)] = locate(space, numbers[get_global_id(0)]);
}
"""


def test_the_kernels_locate_points_beyond_32_bits():
    """Sizes, coordinates, strides, their products and the origin each pass 2^32 somewhere."""
    sizes, strides, origin = (5, 2**32 + 3, 7), [(2**33 + 1, -(2**30)), (3, 1), (2**40, -1)], (-(2**35), 9)
    space = Space(tuple(map(Axis, sizes, strides)), origin)
    numbers = np.append(np.random.default_rng(0).integers(0, space.size, 30), [5 * 2**32, space.size - 1])
    coordinates = np.transpose(np.unravel_index(numbers, sizes, order="F"))

    queue = clo.get_queue()
    header = "#define INDEX long\n#define GROUP 1\n#define FORMS 2\n" + sources._read("common.h")
    kernel = cl.Kernel(build(queue.context, queue.device, header + LOCATE), "points")
    table, found = pack_table((space,), wide=True), clo.empty((numbers.size, 2), np.int64)
    arrays = [clo.asarray(table), clo.asarray(numbers), found]
    events = [event for x in arrays for event in x.events]
    kernel(queue, numbers.shape, (1,), *[x.base_data for x in arrays], wait_for=events).wait()
    np.testing.assert_array_equal(found.get(), origin + coordinates @ strides)
