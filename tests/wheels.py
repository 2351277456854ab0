"""Wheels that tests need beside the environment: other versions, or too heavy to install.

pip fetches each without its dependencies, once, into the user's cache folder.
"""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "isotok-tests"


def unpacked(requirement, python_only=False):
    """Returns a folder for `sys.path`, or skips the test."""
    target = CACHE / f"{requirement.replace('==', '-')}-{sys.implementation.cache_tag}"
    if target.exists():
        return target
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as work:
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--dest", work]
        command = [sys.executable, "-m", "pip", "download", *options, requirement]
        pip = subprocess.run(command, capture_output=True, text=True)
        if pip.returncode:
            pytest.skip(f"pip cannot fetch {requirement}: {pip.stderr.strip()[-300:]}")
        with zipfile.ZipFile(next(Path(work).glob("*.whl"))) as wheel:
            names = [name for name in wheel.namelist() if name.endswith(".py") or not python_only]
            wheel.extractall(Path(work, "files"), names)
        try:
            Path(work, "files").rename(target)
        except OSError:
            if not target.exists():  # or else another test process was quicker
                raise
    return target
