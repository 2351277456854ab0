"""Compiles every module that has a .pxd file beside it."""

import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCE = Path("src")
ENGINE = SOURCE / "isotok/engine"
VECTOR = ENGINE / "vector.py"
COPIES = Path("build/kernels")
CHECKED = bool(os.environ.get("ISOTOK_BOUNDS_CHECKS"))
DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "boundscheck": CHECKED,
    "cdivision": True,
    "initializedcheck": False,
    "wraparound": False,
}
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off", "-w"]
KERNELS = {"portable": []}
if sysconfig.get_platform().endswith("x86_64"):
    KERNELS["avx2"] = ["-DISOTOK_AVX2", "-mavx2", "-mbmi", "-mbmi2"]
    KERNELS["avx512"] = ["-DISOTOK_AVX512", "-mavx512bw", "-mbmi", "-mbmi2"]


def extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        name,
        [str(source)],
        include_dirs=[str(ENGINE)],
        depends=[str(ENGINE / "native.h")],
        extra_compile_args=FLAGS + flags,
    )


def kernel(name: str, flags: list[str]) -> Extension:
    """The vector loops under a module name of their own, for one instruction set."""
    module = f"isotok.engine.vector_{name}"
    folder = COPIES / "isotok/engine"
    folder.mkdir(parents=True, exist_ok=True)
    for suffix in (".pxd", ".py"):
        text = VECTOR.with_suffix(suffix).read_text("utf-8").replace("isotok.engine.vector", module)
        copy = folder / f"vector_{name}{suffix}"
        if not copy.exists() or copy.read_text("utf-8") != text:
            copy.write_text(text, "utf-8")
    return extension(module, copy, flags)


def modules() -> list[Extension]:
    sources = (declarations.with_suffix(".py") for declarations in sorted(SOURCE.rglob("*.pxd")))
    plain = [
        extension(".".join(source.relative_to(SOURCE).with_suffix("").parts), source, [])
        for source in sources
        if source.exists() and source != VECTOR
    ]
    return plain + [kernel(name, flags) for name, flags in KERNELS.items()]


setup(
    ext_modules=cythonize(
        modules(),
        build_dir="build/c",
        compiler_directives=DIRECTIVES,
        nthreads=0 if sys.platform != "linux" else os.cpu_count(),
        include_path=[str(SOURCE), str(COPIES)],
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
