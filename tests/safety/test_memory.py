"""What cannot fit is refused early, and what is kept is bounded."""

import functools
import json
import re
import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

import clarray_ops as clo
from clarray_ops.arguments.resize import check_resize
from clarray_ops.dispatch.config import stream_for
from clarray_ops.primitives.resample.table_sizes import table_bytes
from clarray_ops.runtime import host_memory, pool
from clarray_ops.runtime.devices import is_gpu
from clarray_ops.runtime.host_memory import LARGE_BYTES, Room
from tests.api.support import counting, images, script

HUGE = 10**7
TOO_LARGE = {
    "resize": lambda a: clo.resize(a, (HUGE, HUGE), layout="NHWC"),
    "space_to_batch_nd": lambda a: clo.space_to_batch_nd(a, (2, 2), [(0, HUGE - 4), (0, HUGE - 6)]),
    "pad": lambda a: clo.pad(a, [(0, 0), (0, HUGE - 4), (0, HUGE - 6), (0, 0)]),
    "add": lambda a: clo.add(*[clo.broadcast_to(a[:, :1, :1], (2, HUGE, HUGE, 3))] * 2),
    "zeros_like": lambda a: clo.zeros_like(a, shape=(2, HUGE, HUGE, 3)),
}


@pytest.fixture
def peak_bytes():
    """Gives the most that NumPy and Python have held since it was last asked."""

    def peak():
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.reset_peak()
        return found

    tracemalloc.start()
    yield peak
    tracemalloc.stop()


@pytest.fixture
def host_has(monkeypatch):
    def set_room(available, total=2**50):
        for module in (host_memory, pool):
            monkeypatch.setattr(module, "host_room", lambda: Room(total, available))

    clo.free_memory()
    return set_room


@pytest.mark.parametrize("backend", ["opencl", "auto", "numpy"])
@pytest.mark.parametrize("place", [clo.asarray, np.asarray], ids=["device", "host"])
@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_result_that_cannot_fit_is_refused_before_any_work(name, place, backend, peak_bytes):
    a = place(images())
    with counting() as rise, clo.config_context(backend=backend), pytest.raises(MemoryError) as caught:
        TOO_LARGE[name](a)
    wanted = f"{2 * HUGE * HUGE * 3 * 4:,}"
    assert re.match(
        rf"{name}: cannot allocate {wanted} bytes .*where .*[\d,]+ are available", str(caught.value)
    )
    assert not any(rise.values())
    assert peak_bytes() < HUGE  # less than a byte for each output of one axis


@pytest.mark.parametrize("place", [clo.asarray, np.asarray], ids=["device", "host"])
def test_a_result_that_only_the_free_memory_rules_out(place, host_has, peak_bytes):
    if place is clo.asarray and is_gpu(clo.get_queue().device):
        pytest.skip("a GPU's driver knows best")
    a = place(np.ones((2, 2), "f4"))
    host_has(2 * LARGE_BYTES)
    with pytest.raises(MemoryError, match=f"resize: cannot allocate {10**6 * 200 * 4:,} bytes"):
        clo.resize(a, (10**6, 200))
    assert peak_bytes() < 10**6
    assert clo.resize(a, (3, 3)).shape == (3, 3)


def test_idle_blocks_are_given_back_for_a_result_that_needs_their_room(host_has):
    if is_gpu(clo.get_queue().device):
        pytest.skip("test_a_full_gpu covers it")
    own = stream_for(None).pool
    host_has(2**40, total=pool.taken_bytes(own.device) + 4 * LARGE_BYTES)
    clo.zeros(2 * LARGE_BYTES, "u1")
    kept = clo.ones(3 * LARGE_BYTES, "u1")
    assert own.managed_bytes - own.active_bytes < LARGE_BYTES
    with pytest.raises(MemoryError, match="empty: cannot allocate"):
        clo.empty(2 * LARGE_BYTES, "u1")  # no page of it would be in use yet
    assert int(clo.sum(kept)) == kept.size


@pytest.mark.large
def test_a_full_gpu():
    device = clo.get_queue().device
    if not is_gpu(device):
        pytest.skip("a CPU shares its memory with everything else")
    nbytes, kept = device.max_mem_alloc_size // 2, []

    def fill():
        while len(kept) * nbytes <= device.global_mem_size:
            kept.append(clo.full(nbytes, len(kept), "u1"))

    with pytest.raises(MemoryError, match=f"full: cannot allocate {nbytes:,} bytes"):
        fill()
    kept.pop()
    assert int(clo.max(clo.ones(nbytes - 2**27, "u1"))) == 1  # in the room of the idle block
    assert [int(clo.min(x)) for x in kept] == list(range(len(kept)))
    kept.clear()
    clo.free_memory()


def test_tables_that_cannot_fit_are_refused(host_has, peak_bytes):
    x = clo.asarray(np.arange(9, dtype="u1"))
    host_has(2 * LARGE_BYTES)
    for call in (clo.resize, functools.partial(clo.explain, clo.resize)):
        with pytest.raises(MemoryError, match=r"resize: cannot allocate [\d,]+ bytes for tap tables"):
            call(x, HUGE, method="nearest")
    assert peak_bytes() < HUGE


@pytest.mark.parametrize(
    ("n", "m", "keywords"),
    [
        (7, 400_001, {"method": "nearest"}), (2_000_003, 100_001, {"compat": "pillow"}),
        (7, 400_001, {"compat": "opencv", "method": "area"}),
        (7, 400_001, {"compat": "torch", "method": "nearest"}),
        (2_000_003, 200_001, {"compat": "tensorflow", "method": "cubic"}),
    ],
    ids=str,
)  # fmt: skip
def test_the_estimate_of_a_tables_cost_is_near(n, m, keywords, peak_bytes):
    spec, keywords = clo.ArraySpec((1, n), "f4"), {"layout": "HW", **keywords}
    estimate = table_bytes(check_resize("resize", spec, (1, m), None, **keywords))
    peak_bytes()
    clo.explain(clo.resize, spec, (1, m), **keywords)
    assert estimate / 3 <= peak_bytes() <= estimate + LARGE_BYTES / 2


@pytest.mark.parametrize("m", [13_700_003, 20_000_000, 7_777_777, 5_000_000, 100_003, 3])
def test_the_weights_of_a_long_signal_take_little_memory(m, peak_bytes):
    spec = clo.ArraySpec(10**7, "f4")
    peak_bytes()
    plan = clo.explain(clo.resize, spec, m, method="lanczos", antialias=True)
    assert peak_bytes() < 2**23
    assert sum(getattr(table, "nbytes", 0) for launch in plan.launches for table in launch.tables) < 2**21


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse what they cannot give")
def test_the_hosts_room_has_its_swap(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=9000, available=5000))
    monkeypatch.setattr("psutil.swap_memory", lambda: SimpleNamespace(total=700, free=30))
    assert host_memory.host_room() == Room(9700, 5030)


@pytest.mark.slow
def test_a_hundred_thousand_calls_of_changing_sizes_leave_memory_flat():
    early, late = json.loads(script("from tests.safety.soak import main; main()"))
    assert late["objects"] < 1.02 * early["objects"]
    assert late["resident"] < early["resident"] + 2 * pool.HOARD_BYTES
    assert late["pooled"] <= 2 * pool.HOARD_BYTES
