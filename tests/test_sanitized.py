"""Runs the fuzzers and thread tests on a build with bounds checks, AddressSanitizer and UBSan."""

import shutil
import subprocess
from pathlib import Path

import pytest
from generate import SCALE
from processes import ROOT, TESTS, only_linux, run_python

LIBRARY = ROOT / "build/checked/lib"


@only_linux
def test_the_sanitizers_find_nothing():
    if not shutil.which("gcc"):
        pytest.skip("needs gcc")
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    if not Path(runtime).is_absolute():
        pytest.skip("needs gcc's AddressSanitizer library")
    build = ["setup.py", "--quiet", "build", "--build-lib", LIBRARY]
    run_python(*build, timeout=None, ISOTOK_SANITIZE="1", CC="gcc")
    variables = {
        "PYTHONPATH": f"{LIBRARY}:{TESTS}",
        "LD_PRELOAD": runtime,
        "PYTHONMALLOC": "malloc",
        # Python does not free everything at exit. test_memory.py looks for leaks.
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0",
    }
    module = run_python("-c", "import isotok._compiled as m; print(m.__file__)", **variables)
    assert Path(module.strip()).is_relative_to(LIBRARY)
    assert b"__asan_report" in Path(module.strip()).read_bytes()
    tests = [
        "tests/test_fuzzing.py",
        "tests/engine/test_random_pipelines.py",
        "tests/test_threads.py",
    ]
    tests += ["tests/loading/formats/test_damaged_files.py"]
    # Without capture, a sanitizer's report survives the end of the process.
    command = ["-m", "pytest", "-xq", "--capture=no", *tests]
    run_python(*command, timeout=None, ISOTOK_TEST_SCALE=str(SCALE / 6), **variables)
