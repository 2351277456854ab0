"""Builds and tests isotok in the environments that `scripts/dev.py` does not give.

    python scripts/other_builds.py [newest] [free-threaded] [lowest]

`newest` and `free-threaded` install the project for another Python, and run the core tests as the
wheel workflow does. That Python comes from the PATH, or else from conda-forge through micromamba.
`lowest` has every dependency at the lowest version that pyproject.toml allows.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from dev import LOCK, ROOT, SETTINGS, packages_of_extras, packages_of_group

WORK = ROOT / "build/others"
# Each Python's program, and its package on conda-forge.
PYTHONS = {
    "newest": ("python3.15", "python=3.15"),
    "free-threaded": ("python3.14t", "python-freethreading=3.14"),
}
SOURCES = ("src", "setup.py", "pyproject.toml", "MANIFEST.in", "README.md", "LICENSE")
# Cython translates again only if it is another release than the one that wrote these.
GENERATED = ("build/c", "build/kernels")
# What uses the dependencies, and a little of the engine for the oldest Cython's sake.
LOWEST_TESTS = (
    *("tests/engine/test_random_pipelines.py", "tests/api/test_rows.py", "tests/cli/test_files.py"),
    *(
        "tests/corpus",
        "tests/test_hub_parity.py::test_a_model_loads_by_its_name",
    ),
    *("tests/server/test_app.py", "tests/server/test_process.py"),
)
# The stand-in for the hub needs the later client that transformers brings: the first ignores it.
LOWEST_TRANSFORMERS_TESTS = (
    "tests/loading/test_hub.py",
    "tests/integrations/test_backend.py",
    "tests/integrations/test_calls.py",
)


def run(*command: object, **variables: str) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if subprocess.call(list(map(str, command)), cwd=ROOT, env=environment | variables):
        sys.exit(f"failed: {' '.join(map(str, command))}")


def find_python(name: str) -> Path | None:
    program, package = PYTHONS[name]
    found = shutil.which(program)
    # A version manager puts a name on the PATH even for a Python that is not active.
    if found and not subprocess.run([found, "--version"], capture_output=True).returncode:
        return Path(found)
    prefix = WORK / name / "python"
    if not prefix.exists():
        if not shutil.which("micromamba"):
            return None
        run("micromamba", "create", "--quiet", "--yes", "-p", prefix, "-c", "conda-forge", package)
    return prefix / "bin/python"


def install(python: Path, *arguments: object, **variables: str) -> None:
    """Takes wheels only, to show that no dependency needs a compiler or a system package."""
    uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", python]
    run(*uv, "--only-binary", ":all:", *arguments, **variables)


def set_up(name: str, base: Path, packages: list[str]) -> Path:
    """Returns the Python of an environment with these packages, and isotok built from a copy."""
    python, copy = WORK / name / "venv/bin/python", WORK / name / "source"
    run(sys.executable, "-m", "uv", "venv", "--quiet", "--clear", "-p", base, python.parent.parent)
    install(python, *packages)
    # Or Cython would take its own declarations, just installed, for newer than the C.
    for declarations in python.parent.parent.glob("lib/*/site-packages/Cython/Includes/**/*.pxd"):
        os.utime(declarations, (0, 0))
    shutil.rmtree(copy / "src", ignore_errors=True)
    copy.mkdir(exist_ok=True)
    for part in (*SOURCES, *GENERATED):
        if (ROOT / part).is_dir():
            built = shutil.ignore_patterns("*.so", "*.egg-info", "__pycache__")
            shutil.copytree(ROOT / part, copy / part, ignore=built, dirs_exist_ok=True)
        elif (ROOT / part).exists():
            shutil.copy2(ROOT / part, copy / part)
    # Without optimization, the compiler takes a third of the time.
    install(python, "--no-binary", "isotok", "--no-build-isolation", copy, ISOTOK_CFLAGS="-O0")
    return python


def test_other_python(name: str) -> None:
    if (base := find_python(name)) is None:
        print(f"SKIPPED {name}: needs {PYTHONS[name][0]} or micromamba on the PATH", flush=True)
        return
    packages = [*SETTINGS["build-system"]["requires"], *packages_of_group("core-tests")]
    python = set_up(name, base, ["--constraint", str(LOCK), *packages])
    run(python, "scripts/core_tests.py")


def at_floors(requirements: list[str]) -> list[str]:
    return [requirement.replace(">=", "==", 1) for requirement in requirements]


def test_lowest_versions() -> None:
    declared = [*SETTINGS["build-system"]["requires"], *packages_of_group("runtime")]
    declared += packages_of_extras()
    # transformers needs more of others than isotok does, so it comes in a second round.
    late = [entry for entry in declared if entry.startswith("transformers")]
    packages = at_floors([entry for entry in declared if entry not in late])
    tools = [*packages_of_group("core-tests"), "openapi-spec-validator", "playwright"]
    python = set_up("lowest", Path(sys.executable), packages + tools)
    pytest = [python, "-m", "pytest", "-q", "--numprocesses=auto", "--dist=worksteal"]
    run(*pytest, *LOWEST_TESTS, ISOTOK_TEST_SCALE="0.1")
    install(python, *at_floors(late), *tools)
    run(*pytest, *LOWEST_TRANSFORMERS_TESTS)


def main() -> None:
    names = [*PYTHONS, "lowest"]
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=names)
    for name in parser.parse_args().names:
        if name not in names:
            parser.error(f"{name} is none of {', '.join(names)}")
        print(f"== {name}", flush=True)
        if name == "lowest":
            test_lowest_versions()
        else:
            test_other_python(name)


if __name__ == "__main__":
    main()
