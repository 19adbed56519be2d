"""What importing costs, and what works without Hypothesis."""

import clarray_ops as clo
from tests.api.support import script


def test_the_public_names():
    assert sorted(clo.testing.__all__) == [
        "arrays", "assert_allclose", "assert_matches_reference", "reduction_calls", "resize_calls",
        "space_to_batch_calls", "views",
    ]  # fmt: skip
    assert not hasattr(clo, "testin")


def test_nothing_is_imported_before_it_is_used():
    printed = script("""
        import sys
        import pyopencl as cl
        import clarray_ops as clo

        def imported():
            print(*[name in sys.modules for name in ("clarray_ops.testing", "hypothesis", "pytest")])

        cl.get_platforms = None  # a strategy needs no device until it draws
        imported()
        clo.testing
        imported()
        clo.testing.views(), clo.testing.resize_calls()
        imported()
    """)
    assert printed.splitlines() == ["False False False", "True False False", "True True False"]


def test_without_hypothesis_the_assertions_work_and_the_strategies_name_the_extra():
    printed = script("""
        import sys

        sys.modules["hypothesis"] = None
        import clarray_ops as clo
        from clarray_ops.testing import *

        assert_matches_reference(clo.add, [1, 2], 3)
        assert_allclose(clo.asarray([1, 2]), [1, 2])
        for strategy in (arrays, views, resize_calls, space_to_batch_calls, reduction_calls):
            try:
                strategy()
            except ImportError as error:
                print(error)
    """)
    assert printed.count('pip install ".[testing]"') == 5
