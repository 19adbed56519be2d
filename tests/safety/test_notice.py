"""A long wait for the compiler says so once, and only where somebody is watching."""

import io
import sys
import time

import pytest

from clarray_ops import progress

PATIENCE = 0.2


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Cell(io.StringIO):
    __module__ = "ipykernel.iostream"


def said(monkeypatch, stream, *waits, pause=0.0, in_test=False):
    """What the stream has by the end of the last wait."""
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", PATIENCE)
    monkeypatch.setattr(sys, "stderr", stream)
    if not in_test:
        monkeypatch.delenv("PYTEST_CURRENT_TEST")
    notice, text = progress.Notice("waiting"), ""
    for share in waits:
        time.sleep(pause * PATIENCE)
        with notice.waiting():
            time.sleep(share * PATIENCE)
            text = stream.getvalue()
    return text


@pytest.mark.parametrize("stream", [Terminal, Cell])
@pytest.mark.parametrize("waits", [[4], [0.4] * 10], ids=["one", "a run"])
def test_it_is_said_once_during_the_wait(stream, waits, monkeypatch):
    assert said(monkeypatch, stream(), *waits) == "waiting\n"


def test_short_waits_far_apart_are_no_run(monkeypatch):
    assert said(monkeypatch, Terminal(), *[0.25] * 5, pause=1.1) == ""


@pytest.mark.parametrize(("stream", "in_test"), [(io.StringIO, False), (Terminal, True)])
def test_a_pipe_and_a_test_get_nothing(stream, in_test, monkeypatch):
    assert said(monkeypatch, stream(), 2, in_test=in_test) == ""


def test_a_process_without_the_stream(monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert not progress.is_watched()
