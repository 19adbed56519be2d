"""Shorter runs: fewer cases with `--thin` or `--cases`, fewer `--examples`, or quicker builds."""

import hashlib
from collections import defaultdict

import pytest
from hypothesis import Phase, settings

from clarray_ops.runtime import compiler
from clarray_ops.runtime.builds import NO_VECTORIZER
from clarray_ops.runtime.devices import is_gpu

_SETTINGS = "_hypothesis_internal_use_settings"  # a test's own `@settings` has no public override


def pytest_addoption(parser):
    parser.addoption("--thin", action="store_true", help="run one case in N of the tests marked one_in(N)")
    parser.addoption(
        "--cases", type=int, metavar="N",
        help="run only N cases of each test function, always the same ones, unless it is marked every_case",
    )  # fmt: skip
    parser.addoption(
        "--examples", type=int, metavar="N",
        help="give each property N examples, of which the first is the simplest, and do not shrink",
    )  # fmt: skip
    parser.addoption(
        "--no-vectorizer", action="store_true",
        help="on Intel's CPU runtime, build the GPU variants without vectorising across work-items",
    )  # fmt: skip


def pytest_configure(config):
    config.addinivalue_line("markers", "one_in(n): `--thin` runs one in n of its cases, evenly spread")
    if config.getoption("--no-vectorizer"):
        build, patch = compiler.build, pytest.MonkeyPatch()
        patch.setattr(
            compiler, "build", lambda context, device, source: build(context, device, hinted(device, source))
        )
        config.add_cleanup(patch.undo)


def hinted(device, source):
    """Vectorising across work-items takes half of a GPU variant's build, and no user meets its code.

    On a CPU a work-group is one work-item, and the library itself builds those programs so.
    """
    is_intels_cpu = device.platform.name.startswith("Intel") and not is_gpu(device)
    return NO_VECTORIZER + source if is_intels_cpu and "#define GROUP 1\n" not in source else source


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("--thin"):
        _keep(config, items, thinned(items))
    yield  # to -k and -m
    if count := config.getoption("--cases"):
        _keep(config, items, sample(items, count))
    if count := config.getoption("--examples"):
        tests = [getattr(item, "function", None) for item in items]
        for test in {test for test in tests if getattr(test, "is_hypothesis_test", False)}:
            phases = [Phase.explicit, Phase.generate]
            setattr(test, _SETTINGS, settings(getattr(test, _SETTINGS), max_examples=count, phases=phases))


def _keep(config, items, kept):
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = [item for item in items if item in kept]


def thinned(items):
    """Diagonals of each product: the cases whose places in the `parametrize` lists add up to a multiple of n.

    If a list has n entries or more, every combination of the other lists' entries is kept with one of them.
    """
    kept, lists = set(), defaultdict(dict)
    for item in items:
        total = 0
        for names in _parametrized(item):
            places = lists[item.nodeid.partition("[")[0], names]
            total += places.setdefault(tuple(id(item.callspec.params[name]) for name in names), len(places))
        marker = item.get_closest_marker("one_in")
        if marker is None or total % marker.args[0] == 0:
            kept.add(item)
    return kept


def _parametrized(item):
    for marker in item.iter_markers("parametrize"):
        names = marker.args[0]
        yield tuple(names.replace(",", " ").split() if isinstance(names, str) else names)


def sample(items, count):
    """By a hash of their names, so that adding a case hardly changes which others are taken."""
    functions = defaultdict(list)
    for item in items:
        whole = item.get_closest_marker("every_case")
        functions[item.nodeid if whole else item.nodeid.partition("[")[0]].append(item)
    return {item for cases in functions.values() for item in sorted(cases, key=_hash)[:count]}


def _hash(item):
    return hashlib.sha256(item.nodeid.encode()).digest()
