"""The package as a whole: its names, its import, its report and its wheel."""

import inspect
import os
import re
import zipfile
from pathlib import Path

import numpy as np
import pyopencl as cl
import pytest
import scipy.ndimage

import clarray_ops as clo
from docs import numpy_functions
from tests.api.support import CHECKOUT, python, script
from tests.records.table import RECORDS

ALIASES = ["sum", "mean", "prod", "min", "max"]
# Every elementwise ufunc on numbers, under each name that NumPy has for it.
UFUNCS = {name for name, x in vars(np).items() if isinstance(x, np.ufunc) and not x.signature} - {"isnat"}
RECORDED = {record.name[4:]: record for record in RECORDS if re.fullmatch(r"clo\.\w+", record.name)}
OPERATIONS = {name for name, record in RECORDED.items() if record.is_operation}
OPERATIONS |= {*ALIASES, *UFUNCS, "array", "required_space_to_batch_paddings", "quantized"}
OTHER_NAMES = (RECORDED.keys() - OPERATIONS) | {
    "Array",
    "FallbackWarning",
    "Plan",
    "UnsupportedError",
    "reference",
}


def test_the_public_names():
    assert set(clo.__all__) - {"__version__"} == OPERATIONS | OTHER_NAMES
    assert set(clo.reference.__all__) == OPERATIONS
    assert [name for name in OPERATIONS | OTHER_NAMES if not getattr(clo, name).__doc__] == []


def test_private_packages_are_not_listed():
    assert {name for name in dir(clo) if not name.startswith("__")} == {
        *clo.__all__,
        "fft",
        "linalg",
        "ndimage",
        "random",
        "segmentation",
        "testing",
        "vision",
    }


@pytest.mark.parametrize("module", ["ndimage", "segmentation", "vision"])
def test_the_public_names_of_a_module(module):
    ours, prefix = getattr(clo, module), f"clo.{module}."
    recorded = sorted(x.name.removeprefix(prefix) for x in RECORDS if x.name.startswith(prefix))
    assert dir(ours) == sorted(getattr(clo.reference, module).__all__) == recorded
    assert [name for name in recorded if not getattr(ours, name).__doc__] == []


def test_ndimage_has_all_of_scipys_names():
    assert set(scipy.ndimage.__all__) == set(clo.ndimage.__all__)


def test_ndimage_is_imported_when_it_is_first_used_and_needs_no_scipy():
    printed = script("""
        import sys
        import clarray_ops as clo

        clo.testing.assert_matches_reference(clo.add, [1, 2], 3)
        print([name for name in sys.modules if "ndimage" in name])
        print(clo.ndimage.maximum_filter([1, 3, 2, 0], 3), "scipy" in sys.modules)
    """)
    assert printed.splitlines() == ["[]", "[3 3 3 2] False"]


def test_the_page_of_numpys_functions_is_current():
    assert numpy_functions.PAGE.read_text() == numpy_functions.page(), "run python -m docs.numpy_functions"


@pytest.mark.parametrize("name", ALIASES)
def test_numpys_names_are_aliases(name):
    assert getattr(clo, name) is getattr(clo, f"reduce_{name}")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "resize",
            "(a, new_shape=None, *, scale=None, axes=None, layout=None, method='linear', coords=None, "
            "antialias=None, mode=None, cval=0, cubic_a=None, nearest=None, roi=None, dtype=None, "
            "rounding=None, compat=None, out=None)",
        ),
        (
            "space_to_batch_nd",
            "(a, block_shape, paddings=None, *, axes=None, layout=None, constant_values=0, out=None)",
        ),
        ("batch_to_space_nd", "(a, block_shape, crops=None, *, axes=None, layout=None, out=None)"),
        ("required_space_to_batch_paddings", "(input_shape, block_shape, base_paddings=None)"),
        ("space_to_depth", "(a, block_size, *, layout='NHWC', order='DCR', out=None)"),
        ("depth_to_space", "(a, block_size, *, layout='NHWC', order='DCR', out=None)"),
        ("argmax", "(a, axis=None, out=None, *, keepdims=False, dtype=None)"),
        (
            "reduce_sum",
            "(a, axis=None, dtype=None, out=None, keepdims=False, initial=<no value>, where=True)",
        ),
    ],
)
def test_signatures_are_frozen(name, expected):
    parameters = inspect.signature(getattr(clo, name)).parameters.values()
    assert str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters])) == expected


def test_a_call_imports_only_its_own_planner():
    printed = script("""
        import sys
        import clarray_ops as clo

        def planners():
            names = "copy", "reduce", "resample"
            return [f"clarray_ops.primitives.{name}.planner" in sys.modules for name in names]

        before = planners()
        clo.explain(clo.sum, clo.ArraySpec(99, "f4"))
        print(*before, *planners())
    """)
    assert printed.split() == ["False"] * 4 + ["True", "False"]


def test_threads_may_be_the_first_to_use_planners_that_share_modules():
    printed = script("""
        import threading
        import time
        from concurrent.futures import ThreadPoolExecutor
        from importlib.machinery import SourceFileLoader
        import clarray_ops as clo

        def create_slowly(loader, spec):
            if spec.name == "clarray_ops.primitives.copy.planner":
                reading.set()
                time.sleep(0.3)

        SourceFileLoader.create_module = create_slowly
        reading, a = threading.Event(), clo.ArraySpec((2, 8, 8, 3), "f4")
        with ThreadPoolExecutor(1) as pool:
            first = pool.submit(clo.explain, clo.space_to_depth, a, 2)
            assert reading.wait(20)
            print(clo.explain(clo.take, a, [1], axis=0).shape, first.result().shape)
    """)
    assert printed.strip() == "(1, 8, 8, 3) (2, 4, 4, 12)"


def test_importing_touches_no_device():
    printed = script("""
        import pyopencl as cl

        calls = []
        cl.get_platforms = lambda: calls.append("get_platforms")
        cl.create_some_context = lambda *args, **keywords: calls.append("create_some_context")

        import clarray_ops as clo

        print(calls, sum(clo.stats().values()))
    """)
    assert printed.split() == ["[]", "0"]


def test_the_report_shows_versions_and_devices():
    printed = script("""
        from clarray_ops import __main__ as command

        command.self_test = lambda device: (9, [])  # tests/devices runs the real one
        assert command.main([]) == 0
    """)
    for text in (np.__version__, cl.VERSION_TEXT, "Default", *(d.name.strip() for d in clo.devices())):
        assert text in printed


@pytest.mark.packaging
def test_a_wheel_runs_outside_the_checkout(tmp_path):
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, CHECKOUT, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert (site / "clarray_ops" / "py.typed").exists()
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["clarray_ops"]
    source = """
        import numpy as np
        import clarray_ops as clo

        x = clo.resize(clo.asarray(np.ones((2, 4, 6, 3), "f4")), (8, 12), layout="NHWC")
        print(float(clo.sum(clo.space_to_batch_nd(x, (2, 2)))))
        print(clo.__file__)
    """
    path = os.pathsep.join([str(site), *filter(None, [os.environ.get("PYTHONPATH")])])
    total, location = script(source, cwd=tmp_path, PYTHONPATH=path, CLARRAY_OPS_BACKEND="opencl").splitlines()
    assert float(total) == 2 * 8 * 12 * 3
    assert Path(location).is_relative_to(site)
