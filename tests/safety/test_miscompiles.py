"""A kernel in which Intel's compiler has put a wrong instruction never runs."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.runtime import builds
from clarray_ops.runtime.miscompiles import is_miscompiled

SOURCE = "kernel void nothing() {}"


@pytest.mark.parametrize(
    ("code", "is_wrong"),
    [
        ("62 f1 65 08 76 db", True),  # vpcmpeqd k3, xmm3, xmm3
        ("62 51 3d 08 76 c0", True),  # the same with xmm8, for which there is no mask
        ("62 52 bd 08 29 c0", True),  # vpcmpeqq
        ("62 b1 7d 00 76 c0", True),  # xmm16
        ("62 f1 65 08 76 dc", False),  # vpcmpeqd k3, xmm3, xmm4
        ("62 f1 65 00 76 db", False),  # xmm19 and xmm3
        ("62 f1 7d 08 74 c8", False),  # vpcmpeqb k1, xmm0, xmm0, before a gather
        ("62 f1 fd 08 29 c0", False),  # vmovapd
        ("c5 e1 76 db", False),  # the form that was meant
    ],
)
def test_the_instruction_is_told_from_its_neighbours(code, is_wrong):
    assert is_miscompiled(b"bb\x90" + bytes.fromhex(code) + b"\xc3") == is_wrong


@pytest.mark.parametrize("verdicts", [[False], [True, False], [True, True]], ids=str)
def test_it_is_built_again_without_the_optimiser_or_refused(verdicts, monkeypatch):
    queue, built, options, answers = clo.get_queue(), builds._built, [], iter(verdicts)
    monkeypatch.setattr(builds, "binaries_folder", lambda: None)
    monkeypatch.setattr(builds, "may_miscompile", lambda _: True)
    monkeypatch.setattr(builds, "is_miscompiled", lambda _: next(answers))
    monkeypatch.setattr(builds, "_built", lambda *given: options.append(given[1]) or built(*given))
    if verdicts[-1]:
        with pytest.raises(builds.BuildError, match="CL_CONFIG_CPU_TARGET_ARCH"):
            builds.build(queue.context, queue.device, SOURCE)
    else:
        assert builds.build(queue.context, queue.device, SOURCE).kernel_names == "nothing"
    assert ["-cl-opt-disable" in x for x in options] == [False, True][: len(verdicts)]


def test_a_binary_is_not_used_under_other_settings_of_intels_compiler(monkeypatch, tmp_path):
    queue = clo.get_queue()
    if not builds.is_intels_cpu(queue.device):
        pytest.skip("only Intel's CPU runtime has them")
    monkeypatch.setattr(builds, "binaries_folder", lambda: tmp_path)
    for value in ("1", "2", "1"):
        monkeypatch.setenv("CL_CONFIG_UNKNOWN_TO_THE_DRIVER", value)
        builds.build(queue.context, queue.device, SOURCE)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("dtype", ["u1", "u8"])
def test_unsigned_minima_of_labels_invite_it(dtype):
    values = np.random.default_rng(0).integers(0, 256, (4, 50)).astype(dtype)
    labels = np.repeat(np.arange(4), 50).reshape(4, 50)
    assert_array_equal(clo.ndimage.minimum(clo.asarray(values), labels, np.arange(4)).get(), values.min(1))
