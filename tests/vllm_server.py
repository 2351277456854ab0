"""A real vLLM server on the CPU, from `../shared/vllm`, with or without the plugin.

Its environment takes 2.2 GB, and is made once in the tests' cache. `ISOTOK_TEST_VLLM` names one
that is there already.
"""

import os
import shutil
import socket
import subprocess
import sys
import time
import tomllib
import zlib
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

import pytest
import wheels
from processes import ROOT
from serving import Client
from zoo import shared_path

import isotok

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PORTS = range(8100, 8110)
START_SECONDS = 900


def install_isotok(folder):
    """Makes `folder` a place on `sys.path` with this isotok and its entry points."""
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["entry-points"]
    info = Path(folder, "isotok-0.dist-info")
    info.mkdir()
    (info / "METADATA").write_text("Name: isotok\nVersion: 0\n")
    lines = [f"[{group}]\n{k} = {v}\n" for group in groups for k, v in groups[group].items()]
    (info / "entry_points.txt").write_text("".join(lines))
    Path(folder, "isotok").symlink_to(Path(isotok.__file__).parent)
    return folder


def environment():
    scripts = shared_path("vllm")
    if given := os.environ.get("ISOTOK_TEST_VLLM"):
        return Path(given)
    version = zlib.crc32((scripts / "requirements.txt").read_bytes())
    venv = wheels.CACHE / f"vllm-server-{version:08x}-{sys.implementation.cache_tag}"
    if not (venv / "complete").exists():
        shutil.rmtree(venv, ignore_errors=True)
        # The script takes `python3`, which must be the Python that isotok is compiled for.
        variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        variables.pop("PYTHONPATH", None)
        install = subprocess.run(
            [scripts / "install", venv], env=variables, capture_output=True, text=True
        )
        if install.returncode:
            pytest.skip(f"vLLM cannot be installed here: {install.stderr.strip()[-300:]}")
        (venv / "complete").touch()
    return venv


def free_port():
    for port in PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError(f"all of the ports {PORTS} are taken")


@contextmanager
def vllm_serving(*options, **variables):
    venv, port = environment(), free_port()
    with TemporaryDirectory() as site, NamedTemporaryFile() as log:
        process = subprocess.Popen(
            [shared_path("vllm/serve"), venv, str(port), *options],
            stdout=log,
            stderr=log,
            env=os.environ | {"PYTHONPATH": install_isotok(site), "ISOTOK": ""} | variables,
        )
        try:
            server = Client(process, log, "127.0.0.1", port)
            _wait_for(server)
            yield server
        finally:
            process.terminate()
            process.wait()


def _wait_for(server):
    for _ in range(2 * START_SECONDS):
        assert server.process.poll() is None, server.log()[-6000:]
        with suppress(OSError):
            if server.get("/health").status == 200:
                return
        time.sleep(0.5)
    raise TimeoutError(server.log()[-6000:])
