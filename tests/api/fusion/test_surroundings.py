"""A fused function never gives a stale result, whatever it reads or changes outside its arguments."""

import argparse
import collections
import contextvars
import dataclasses
import functools
import gc
import os
import sys
import types
import weakref

import numpy as np
import pyopencl.array as cla
import pytest

import clarray_ops as clo
from benchmarks import rows
from clarray_ops.fusion.surroundings import Surroundings
from tests.api.fusion.support import assert_same_array, noise

PRELUDE = """
gain, index, table, empty = 2, 0, np.full(5, 2, 'f4'), Model()
model, layers, arguments = Model(2), [Model(1), Model(2)], argparse.Namespace(gain=2)
def scaled(x, model): return x * model.gain
def shifted(x): return x + model.bias
def boosted(x): return x * gain
def incremented(x): y = x + 0; y[index] += 1; y[4] += gain; return y
boosted.gain = 2
class Made:
    def __init__(self): self.factor = gain
    def __mul__(self, x): return x * gain
    twice = property(lambda self: 2 * gain)
made = Made()
"""

# Some more variables, a function of x, and a change that it must see. These are traced once until then.
WATCHED = [
    ("", "x * gain", "gain = 3"),
    ("", "x * table", "table.fill(3)"),
    ("d = clo.ones(5, 'f4')", "x * (d * 2)", "d.fill(3)"),
    ("", "scaled(shifted(x), model)", "model.gain = 3"),
    ("", "scaled(shifted(x), model)", "model.bias = 3"),
    ("", "model(x)", "model.gain = 3"),
    ("", "layers[1](layers[0](x))", "layers[1].gain = 3"),
    ("", "layers[1](x)", "layers.reverse()"),
    ("", "x * arguments.gain", "arguments.gain = 3"),
    ("", "x * (empty.late or 1)", "empty.late = 3"),
    ("name = 'gain'", "x * getattr(model, name)", "model.gain = 3"),
    ("", "x * vars(model).get('new', 2)", "model.new = 3"),
    ("", "made * x", "gain = 3"),
    ("", "made * x", "Made.__mul__ = lambda self, x: -x"),
    ("", "x * made.twice", "gain = 3"),
    ("", "x * Made().factor", "gain = 3"),
    ("", "x * boosted.gain", "boosted.gain = 3"),
    ("", "incremented(x)", "index = 1"),
    ("", "incremented(x)", "gain = 3"),
    ("f = clo.fuse(boosted)", "f(x) + 1", "gain = 3"),
    ("f = functools.partial(scaled, model=model)", "f(x)", "model.gain = 3"),
    ("recent = collections.deque([2])", "x * recent[-1]", "recent.append(3)"),
    ("known = collections.OrderedDict(a=[2])", "x * known['a'][0]", "known['a'][0] = 3"),
    ("slotted = Slotted(2)", "x * slotted.gain", "slotted.gain = 3"),
    ("pair = collections.namedtuple('Pair', 'a b')(model, 1)", "x * pair.a.gain", "model.gain = 3"),
    ("m = types.ModuleType('settings'); m.gain = 2", "x * m.gain", "m.gain = 3"),
]
# These are traced in every call.
UNSEEN = [
    ("v = contextvars.ContextVar('v', default=2)", "x * v.get()", "v.set(3)"),
    ("", "x * len(os.environ['GAIN'])", "os.environ['GAIN'] = 'abc'"),
    ("p = cla.to_device(clo.get_queue(), table)", "x * p.get()", "p.set(table + 1)"),
    ("large = np.ones(20_000, 'f4')", "x * large[:5]", "large.fill(3)"),
]


class Model:
    late = None

    def __init__(self, gain=None):
        self.gain, self.bias = gain, 0

    def __call__(self, x):
        return x * self.gain


@dataclasses.dataclass(slots=True)
class Slotted:
    gain: int


@pytest.mark.parametrize(("variables", "body", "change"), WATCHED + UNSEEN)
def test_a_change_is_seen(variables, body, change, monkeypatch):
    monkeypatch.setenv("GAIN", "a")
    modules = (argparse, collections, contextvars, functools, os, types)
    space = {module.__name__: module for module in modules}
    space.update(__name__="script", np=np, clo=clo, cla=cla, Model=Model, Slotted=Slotted, traces=0)
    exec(f"{PRELUDE}\n{variables}\ndef function(x):\n global traces\n traces += 1\n return {body}", space)
    fused, x = clo.fuse(space["function"]), noise(5)
    before = [fused(x) for _ in range(3)][-1]
    assert space["traces"] == (1 if (variables, body, change) in WATCHED else 3)
    exec(change, space)
    assert_same_array(fused(x), space["function"](x))
    assert not clo.array_equal(fused(x), before)


def test_an_enclosed_variable_and_a_local_import(monkeypatch):
    monkeypatch.setitem(sys.modules, "made_up_settings", settings := types.ModuleType("made_up_settings"))

    def function(x):
        import made_up_settings

        return x * made_up_settings.gain + offset

    fused, x = clo.fuse(function), noise(5)
    for settings.gain, offset in [(2, 0), (2, 0), (2, 1), (3, 1)]:
        assert_same_array(fused(x), x * settings.gain + offset)


def test_objects_classes_and_functions_as_arguments():
    class Settings:
        gain = 2

    def boosted(x):
        return x * Settings.gain

    by_attribute, by_call = clo.fuse(lambda x, of: x * of.gain), clo.fuse(lambda x, f: f(x))
    x, settings = noise(5), Settings()
    for Settings.gain in (2, 2, 2, 3):
        for found in (by_attribute(x, Settings), by_attribute(x, settings), by_call(x, boosted)):
            assert_same_array(found, x * Settings.gain)


def test_tallies_of_the_calls_do_not_cause_traces():
    count, counts, shapes, holder = 0, {"calls": 0}, [], types.SimpleNamespace(calls=0)

    @clo.fuse
    def function(x):
        nonlocal count
        count += 1
        counts["calls"] += 1
        holder.calls += 1
        shapes.append(x.shape)
        return x * 2 + 1

    for _ in range(3):
        function(noise(5))
    assert (count, counts, holder.calls, shapes) == (1, {"calls": 1}, 1, [(5,)])


class Smoother:
    def __init__(self):
        self.average, self.steps, self.last, self.log = clo.zeros(5, "f4"), 0, None, []
        self.rng = np.random.default_rng(0)

    def averaged(self, x):
        self.average = 0.5 * self.average + 0.5 * x
        return self.average

    def counted(self, x):
        self.steps += 1
        return x * self.steps

    def differenced(self, x):
        result, self.last = x * 1 if self.last is None else x - self.last, x
        return result

    def logged(self, x):
        self.log.append(y := x * 2)
        return y

    def jittered(self, x):
        return x + self.rng.random()


@pytest.mark.parametrize("name", ["averaged", "counted", "differenced", "logged", "jittered"])
def test_a_function_with_a_state(name):
    one, other = Smoother(), Smoother()
    fused = clo.fuse(getattr(one, name))
    for k in range(4):
        assert_same_array(fused(noise(5, seed=k)), getattr(other, name)(noise(5, seed=k)))
    assert [x.tolist() for x in one.log] == [x.tolist() for x in other.log]


def test_explain_leaves_the_state_as_it_was():
    smoother = Smoother()
    before = smoother.average
    assert len(clo.explain(clo.fuse(smoother.averaged), noise(5)).launches) == 1
    assert smoother.average is before


def test_arrays_that_are_out_of_reach_are_freed():
    fused, passing, x, seen = (
        clo.fuse(lambda x: x * weights[:5] + 1),
        clo.fuse(lambda x, f: f(x)),
        noise(5),
        [],
    )
    for _ in range(20):
        weights = clo.ones(2**16, "f4")
        seen.append(weakref.ref(weights))
        for _ in range(3):
            fused(x), passing(x, lambda x, weights=weights: x * weights[:5] + 1)
    gc.collect()
    assert not any(ref() is not None for ref in seen[:10])


@pytest.mark.parametrize("row", ["F1", "F2", "F3", "F4"])
def test_the_benchmarks_functions_are_traced_once(row):
    work = rows.ROWS[row].work
    assert Surroundings(functools.partial(work.apply, clo)).are_unchanged()
