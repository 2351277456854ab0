import subprocess
import sysconfig
from pathlib import Path

import pytest
from generate import SCALE
from processes import ROOT, run_python

from isotok import _compiled
from isotok.native.kernel import available_kernels, kernel, kernel_name


@pytest.mark.parametrize("name", ["portable", "neon", "avx2", "avx512"])
def test_each_kernel_agrees_with_the_reference(name):
    if name not in available_kernels():
        pytest.skip(f"this processor cannot run the {name} kernel")
    shown = "from isotok.native.kernel import kernel; print(kernel().name)"
    assert run_python("-c", shown, ISOTOK_KERNEL=name).strip() == name
    if name != kernel().name:  # which all other tests use
        tests = ["-m", "pytest", "-xq", "tests/engine/test_random_pipelines.py"]
        run_python(*tests, ISOTOK_KERNEL=name, ISOTOK_TEST_SCALE=str(SCALE / 5))


def test_an_unknown_kernel_is_refused(monkeypatch):
    monkeypatch.setenv("ISOTOK_KERNEL", "mmx")
    with pytest.raises(ValueError, match=r"ISOTOK_KERNEL is 'mmx'.*portable"):
        kernel_name()


def test_only_a_kernel_that_was_built_is_chosen(monkeypatch):
    monkeypatch.delenv("ISOTOK_KERNEL", raising=False)
    for name in available_kernels()[1:]:
        monkeypatch.delitem(_compiled.NUMBERS, f"isotok.native.scanning_{name}")
    assert kernel_name() == "portable"


# The portable build's C is compiled again with another kernel's wrappers, and takes its place.
EMULATED = """
import importlib, sys, pytest, isotok.native.kernel
for name in [name for name in isotok._compiled.NUMBERS if name.endswith("_portable")]:
    if name.startswith("isotok.corpus"):  # its import would choose the kernel too soon
        continue
    del isotok._compiled.NUMBERS[name]
    importlib.import_module(name.rpartition(".")[0]).__path__.insert(0, sys.argv[1])
isotok.native.kernel.kernel_name = lambda: "portable"
assert isotok.native.kernel.build_of("isotok.native.scanning").__file__.startswith(sys.argv[1])
sys.exit(pytest.main(["-xq", "tests/engine/test_random_pipelines.py"]))
"""


@pytest.mark.parametrize(
    ("name", "header", "emulation"),
    [("avx512", "immintrin.h", "x86/avx512.h"), ("neon", "arm_neon.h", "arm/neon.h")],
)
def test_a_kernel_for_another_processor_agrees_when_emulated(name, header, emulation, tmp_path):
    built = [module.replace(".", "/") for module in _compiled.NUMBERS if "_portable" in module]
    sources = [ROOT / f"build/c/build/kernels/{module}.c" for module in built]
    if name in available_kernels():
        pytest.skip("this processor runs the kernel itself")
    if not sources[0].exists() or not Path("/usr/include/simde").exists():
        pytest.skip("needs a build in this checkout, and SIMDe (Debian: libsimde-dev)")
    options = "#define SIMDE_ENABLE_NATIVE_ALIASES\n#define SIMDE_NO_NATIVE\n"
    (tmp_path / header).write_text(f"{options}#include <simde/{emulation}>\n")
    folders = [tmp_path, ROOT / "src", sysconfig.get_path("include")]
    flags = ["-shared", "-fPIC", "-O1", "-w", "-Wno-psabi", f"-DISOTOK_{name.upper()}"]
    flags += ["-Werror=implicit-function-declaration", *(f"-I{folder}" for folder in folders)]
    for source in sources:
        subprocess.run(["cc", *flags, source, "-o", tmp_path / f"{source.stem}.so"], check=True)
    run_python("-c", EMULATED, str(tmp_path), ISOTOK_TEST_SCALE=str(SCALE / 5))
