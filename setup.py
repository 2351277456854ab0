"""Compiles every module that has a .pxd file beside it.

With ISOTOK_SANITIZE=1 it builds with bounds checks, AddressSanitizer and UBSan, in its own folder.
"""

import compileall
import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path("src")
ENGINE = SOURCE / "isotok/engine"
VECTOR = ENGINE / "vector.py"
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
        ext_modules=modules(),
        cmdclass={"build_ext": CythonBuild},
        options={"build": {"build_base": str(BUILD)}},
    )
