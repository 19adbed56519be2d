"""The library leaves the rest of the process alone, and the process's settings do not change its results."""

import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.runtime.compiler import reported_profile
from clarray_ops.runtime.devices import is_pocl
from tests.api.support import script
from tests.safety.support import caches_in
from tests.tuning.devices import MockDevice


def test_importing_hooks_and_replaces_nothing():
    printed = script("""
        import sys
        import numpy, pyopencl.array

        finders = list(sys.meta_path)
        import clarray_ops as clo

        print(sys.meta_path == finders, "dask" in sys.modules)
        import dask.array, distributed.shuffle

        clo.sum(dask.array.ones(4).map_blocks(clo.asarray)).compute()
        theirs = [module for name, module in sys.modules.items() if name.startswith(("dask", "distributed"))]
        homes = {str(getattr(x, "__module__", "")) for module in theirs for x in list(vars(module).values())}
        print([home for home in homes if home.startswith("clarray_ops")])
    """)
    assert printed.split() == ["True", "False", "[]"]


def test_no_frame_is_asked_for():
    printed = script("""
        import sys, warnings
        import numpy as np
        import clarray_ops as clo

        def note(event, _):
            if event == "sys._getframe" and not busy:
                busy.append(True)
                askers.add(sys._getframe(1).f_code.co_filename)
                busy.clear()

        askers, busy = set(), []
        warnings.simplefilter("ignore")
        sys.addaudithook(note)
        x = clo.ones((2, 3))
        x.__array_namespace__(), np.i0(x), x[:0].mean()
        print([name for name in askers if name.startswith(clo.__path__[0])])
    """)
    assert printed.strip() == "[]"


def test_a_build_neither_warns_nor_swaps_the_warning_filters(tmp_path):
    """Another thread adds filters all the while."""
    source = """
        import threading, time, warnings
        import clarray_ops as clo

        def add_filters():
            while not done.wait(0.002):
                added.append(f"number {len(added)}")
                warnings.filterwarnings("ignore", added[-1])
                seen.append(warnings.filters is filters)

        warnings.simplefilter("error")
        done, added, seen, filters = threading.Event(), [], [], warnings.filters
        (thread := threading.Thread(target=add_filters)).start()
        total = int(clo.resize(clo.ones((9, 9), "u1"), (5, 5)).sum())
        done.set()
        thread.join()
        kept = {entry[1].pattern for entry in warnings.filters if hasattr(entry[1], "pattern")}
        print(total, len(added) > 3, kept >= set(added), all(seen))
    """
    assert script(source, **caches_in(tmp_path)).split() == ["25", "True", "True", "True"]


SENSITIVE = """
    import numpy as np
    import clarray_ops as clo
    from tests.kernels.machines import forced

    with forced("gpu", None, small=False):
        flat = clo.resize(clo.full((45, 101), 200, "u1"), (13, 31), antialias=True)
    print(flat.min(), clo.isnan(clo.asarray(np.float32([np.nan]))).all())
"""


@pytest.mark.parametrize("option", ["-cl-denorms-are-zero", "-cl-fast-relaxed-math"])
def test_pyopencls_build_options_are_not_for_our_kernels(option, tmp_path):
    assert script(SENSITIVE, PYOPENCL_BUILD_OPTIONS=option, **caches_in(tmp_path)).split() == ["200", "True"]


def test_bytes_are_read_as_subnormals_only_where_no_variable_can_flush_them():
    nvidia = {"extensions": "cl_nv_device_attribute_query", "warp_size_nv": 32}
    through_pocl = MockDevice(**nvidia)
    through_pocl.platform.name = "Portable Computing Language"
    flushing = MockDevice(**nvidia, single_fp_config=cl.device_fp_config.INF_NAN)
    devices = MockDevice(**nvidia), through_pocl, flushing, MockDevice()
    assert [reported_profile(device).subnormal_loads for device in devices] == [True, False, False, False]


def test_fast_maths_from_a_drivers_own_variable_is_refused():
    if not is_pocl(clo.get_queue().device):
        pytest.skip("it is about PoCL")
    source = """
        import clarray_ops as clo, pytest

        with pytest.raises(RuntimeError, match="POCL_EXTRA_BUILD_FLAGS"):
            clo.ones(3)
        print("refused")
    """
    assert script(source, POCL_EXTRA_BUILD_FLAGS="-cl-fast-relaxed-math").strip() == "refused"
