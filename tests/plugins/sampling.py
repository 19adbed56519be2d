"""Shorter runs for slow devices: `--cases` of each test function, and `--examples` of each property."""

import hashlib
from collections import defaultdict

import pytest
from hypothesis import Phase, settings

_SETTINGS = "_hypothesis_internal_use_settings"  # a test's own `@settings` has no public override


def pytest_addoption(parser):
    parser.addoption(
        "--cases", type=int, metavar="N",
        help="run only N cases of each test function, always the same ones, unless it is marked every_case",
    )  # fmt: skip
    parser.addoption(
        "--examples", type=int, metavar="N",
        help="give each property N examples, of which the first is the simplest, and do not shrink",
    )  # fmt: skip


@pytest.hookimpl(trylast=True)  # after -k and -m
def pytest_collection_modifyitems(config, items):
    if count := config.getoption("--cases"):
        kept = sample(items, count)
        config.hook.pytest_deselected(items=[item for item in items if item not in kept])
        items[:] = [item for item in items if item in kept]
    if count := config.getoption("--examples"):
        tests = [getattr(item, "function", None) for item in items]
        for test in {test for test in tests if getattr(test, "is_hypothesis_test", False)}:
            phases = [Phase.explicit, Phase.generate]
            setattr(test, _SETTINGS, settings(getattr(test, _SETTINGS), max_examples=count, phases=phases))


def sample(items, count):
    """By a hash of their names, so that adding a case hardly changes which others are taken."""
    functions = defaultdict(list)
    for item in items:
        whole = item.get_closest_marker("every_case")
        functions[item.nodeid if whole else item.nodeid.partition("[")[0]].append(item)
    return {item for cases in functions.values() for item in sorted(cases, key=_hash)[:count]}


def _hash(item):
    return hashlib.sha256(item.nodeid.encode()).digest()
