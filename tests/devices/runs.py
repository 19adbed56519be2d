"""Running pytest in another process, to see what its plug-ins make of a run."""

import os
import subprocess
import sys
from typing import NamedTuple
from xml.etree import ElementTree

from tests.api.support import CHECKOUT


class Run(NamedTuple):
    status: int
    printed: str
    failures: dict[str, str | None]  # for each test by its name; None if it passed


def run_pytest(folder, *arguments, **environment):
    record = folder / "results.xml"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", f"--junitxml={record}", *arguments],
        cwd=CHECKOUT, env={**os.environ, **environment}, capture_output=True, text=True, timeout=600,
    )  # fmt: skip
    cases = ElementTree.parse(record).iter("testcase") if record.exists() else ()
    failures = {case.get("name"): "".join(case.itertext()) or None for case in cases}
    return Run(done.returncode, done.stdout + done.stderr, failures)
