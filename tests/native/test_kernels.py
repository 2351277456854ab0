import subprocess
import sysconfig
from pathlib import Path

import pytest
from generate import SCALE
from processes import ROOT, run_python

from isotok.native.kernel import available_kernels, kernel_name


@pytest.mark.parametrize("name", ["portable", "avx2", "avx512"])
def test_each_kernel_agrees_with_the_reference(name):
    if name not in available_kernels():
        pytest.skip(f"this processor cannot run the {name} kernel")
    shown = "from isotok.native.kernel import kernel; print(type(kernel()).__module__)"
    assert run_python("-c", shown, ISOTOK_KERNEL=name).strip().endswith(name)
    if name != kernel_name():  # which all other tests use
        tests = ["-m", "pytest", "-xq", "tests/engine/test_random_pipelines.py"]
        run_python(*tests, ISOTOK_KERNEL=name, ISOTOK_TEST_SCALE=str(SCALE / 5))


def test_an_unknown_kernel_is_refused(monkeypatch):
    monkeypatch.setenv("ISOTOK_KERNEL", "mmx")
    with pytest.raises(ValueError, match=r"ISOTOK_KERNEL is 'mmx'.*portable"):
        kernel_name()


EMULATED = """
import importlib, sys, pytest, isotok.native.kernel
for name in [name for name in isotok._compiled.NUMBERS if name.endswith("avx512")]:
    del isotok._compiled.NUMBERS[name]
    importlib.import_module(name.rpartition(".")[0]).__path__.insert(0, sys.argv[1])
isotok.native.kernel.kernel_name = lambda: "avx512"
assert type(isotok.native.kernel.kernel()).__module__.endswith("avx512")
sys.exit(pytest.main(["-xq", "tests/engine/test_random_pipelines.py"]))
"""


def test_the_avx512_kernel_agrees_with_the_reference_when_emulated(tmp_path):
    sources = list(ROOT.glob("build/c/build/kernels/isotok/**/*_avx512.c"))
    if "avx512" in available_kernels():
        pytest.skip("this processor runs the kernel itself")
    if not sources or not Path("/usr/include/simde").exists():
        pytest.skip("needs an x86-64 build in this checkout, and SIMDe (Debian: libsimde-dev)")
    header = "#define SIMDE_ENABLE_NATIVE_ALIASES\n#define SIMDE_NO_NATIVE\n"
    (tmp_path / "immintrin.h").write_text(header + "#include <simde/x86/avx512.h>\n")
    folders = [tmp_path, ROOT / "src", sysconfig.get_path("include")]
    flags = ["-shared", "-fPIC", "-O1", "-w", "-Wno-psabi", "-DISOTOK_AVX512"]
    includes = [f"-I{folder}" for folder in folders]
    for source in sources:
        module = tmp_path / f"{source.stem}.so"
        subprocess.run(["cc", *flags, *includes, source, "-o", module], check=True)
    run_python("-c", EMULATED, str(tmp_path), ISOTOK_TEST_SCALE=str(SCALE / 5))
