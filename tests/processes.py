"""Runs Python in a process of its own, for tests that need other settings or might crash."""

import contextlib
import functools
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from generate import SCALE

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
# Seconds after which an isolated test counts as hung.
PATIENCE = 90 * max(SCALE, 1)

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or sets its limits")


def run_python(*arguments, timeout=600, folder=ROOT, **variables):
    """Returns what the process printed. The helpers in this folder can be imported there."""
    paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(TESTS)]))
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": paths} | variables,
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
    assert result.returncode == 0, f"{result.stdout[-6000:]}\n{result.stderr[-6000:]}"
    return result.stdout


def isolated(test):
    """Runs the body of a test in a new process. Its parameters must survive `repr`."""

    @functools.wraps(test)
    def run(**parameters):
        found = f"runpy.run_path({inspect.getfile(test)!r})[{test.__name__!r}].__wrapped__"
        program = f"import runpy; {found}(**{parameters!r})"
        run_python("-X", "faulthandler", "-W", "error", "-c", program, timeout=PATIENCE)

    return run


def memory(field="VmRSS"):
    """A figure of this process, in bytes."""
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


@contextlib.contextmanager
def memory_cap(headroom):
    """Lets the process map only so many more bytes."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (memory("VmSize") + headroom, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
