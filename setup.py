"""Compiles every module that has a .pxd file beside it.

With ISOTOK_SANITIZE=1 it builds with bounds checks, AddressSanitizer and UBSan, in its own folder.
"""

import compileall
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path("src")
ENGINE = SOURCE / "isotok/engine"
VECTOR = ENGINE / "vector"
CHECKED = bool(os.environ.get("ISOTOK_SANITIZE"))
BUILD = Path("build/checked" if CHECKED else "build")
COPIES = BUILD / "kernels"
DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "boundscheck": CHECKED,
    "cdivision": True,
    "initializedcheck": False,
    "wraparound": False,
}
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off", "-w"]
# Packing neighbouring scalars into vectors only adds moves and stalls to these loops.
FLAGS += ["-fno-tree-slp-vectorize"] if FLAGS else []
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if CHECKED else []
if CHECKED:
    FLAGS += ["-O0", "-g1", *SANITIZERS]
KERNELS = {"portable": []}
# On macOS, ARCHFLAGS can ask for another processor than the one that Python was built for.
if (os.environ.get("ARCHFLAGS") or sysconfig.get_platform()).endswith("x86_64"):
    KERNELS["avx2"] = ["-DISOTOK_AVX2", "-mavx2", "-mbmi", "-mbmi2"]
    KERNELS["avx512"] = ["-DISOTOK_AVX512", "-mavx512bw", "-mbmi", "-mbmi2"]


def extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        name,
        [str(source)],
        include_dirs=[str(ENGINE)],
        depends=[str(ENGINE / "native.h")],
        extra_compile_args=FLAGS + flags,
        extra_link_args=SANITIZERS,
    )


def module_name(source: Path) -> str:
    return ".".join(source.relative_to(SOURCE).with_suffix("").parts)


def vector_build(source: Path, kernel: str) -> Extension:
    """A copy of the module for one instruction set, with its own name and its siblings' changed."""
    name = f"{module_name(source)}_{kernel}"
    for suffix in (".pxd", ".py"):
        text = source.with_suffix(suffix).read_text("utf-8")
        text = re.sub(r"isotok\.engine\.vector\.\w+", rf"\g<0>_{kernel}", text)
        copy = COPIES / (name.replace(".", "/") + suffix)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists() or copy.read_text("utf-8") != text:
            copy.write_text(text, "utf-8")
    return extension(name, copy, KERNELS[kernel])


def modules() -> Iterator[Extension]:
    for declarations in sorted(SOURCE.rglob("*.pxd")):
        source = declarations.with_suffix(".py")
        if source.parent == VECTOR:
            yield from (vector_build(source, kernel) for kernel in KERNELS)
        elif source.exists():
            yield extension(module_name(source), source, [])


class CythonBuild(build_ext):
    """Translates only when it builds, so that metadata and the sdist are quick to make."""

    def run(self) -> None:
        self.parallel = self.parallel or os.cpu_count()
        if self.editable_mode:  # not pip's temporary folder, so that the next install reuses it
            self.build_lib = str(BUILD / "editable")
        translated = cythonize(
            self.extensions,
            build_dir=str(BUILD / "c"),
            compiler_directives=DIRECTIVES,
            nthreads=self.parallel if sys.platform == "linux" else 0,
            include_path=[str(SOURCE), str(COPIES)],
        )
        for module, result in zip(self.extensions, translated, strict=True):
            module.sources = result.sources
        super().run()
        if self.inplace:  # or with PYTHONDONTWRITEBYTECODE every start would compile them again
            compileall.compile_dir(SOURCE, quiet=1)


if __name__ == "__main__":
    setup(
        ext_modules=list(modules()),
        cmdclass={"build_ext": CythonBuild},
        options={"build": {"build_base": str(BUILD)}},
    )
