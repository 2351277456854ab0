"""Compiles every module that has a .pxd file beside it, and links them all into one library.

With ISOTOK_SANITIZE=1 it builds with bounds checks, AddressSanitizer and UBSan, in its own folder.
"""

import compileall
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.modified import newer_group

SOURCE = Path("src")
FINDER = SOURCE / "isotok/_compiled.py"
ENGINE = SOURCE / "isotok/engine"
VECTOR = ENGINE / "vector"
CHECKED = bool(os.environ.get("ISOTOK_SANITIZE"))
BUILD = Path("build/checked" if CHECKED else "build")
COPIES = BUILD / "kernels"
NAMES = BUILD / "include/module_names.h"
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
PLATFORM = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
if PLATFORM.endswith("x86_64"):
    KERNELS["avx2"] = ["-DISOTOK_AVX2", "-mavx2", "-mbmi", "-mbmi2"]
    KERNELS["avx512"] = ["-DISOTOK_AVX512", "-mavx512bw", "-mbmi", "-mbmi2"]


def extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        name,
        [str(source)],
        include_dirs=[str(ENGINE), str(NAMES.parent)],
        depends=[str(ENGINE / "native.h")],
        extra_compile_args=FLAGS + flags,
        extra_link_args=SANITIZERS,
    )


def module_name(source: Path) -> str:
    return ".".join(source.relative_to(SOURCE).with_suffix("").parts)


def write_if_changed(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text("utf-8") != text:
        path.write_text(text, "utf-8")


def vector_build(source: Path, kernel: str) -> Extension:
    """A copy of the module for one instruction set, with its own name and its siblings' changed."""
    name = f"{module_name(source)}_{kernel}"
    for suffix in (".pxd", ".py"):
        text = source.with_suffix(suffix).read_text("utf-8")
        text = re.sub(r"isotok\.engine\.vector\.\w+", rf"\g<0>_{kernel}", text)
        copy = COPIES / (name.replace(".", "/") + suffix)
        write_if_changed(copy, text)
    return extension(name, copy, KERNELS[kernel])


def modules() -> Iterator[Extension]:
    for declarations in sorted(SOURCE.rglob("*.pxd")):
        source = declarations.with_suffix(".py")
        if source.parent == VECTOR:
            yield from (vector_build(source, kernel) for kernel in KERNELS)
        elif source.exists() and source != FINDER:
            yield extension(module_name(source), source, [])


class CythonBuild(build_ext):
    """Translates only when it builds, so that metadata and the sdist are quick to make."""

    def run(self) -> None:
        if self.editable_mode:  # not pip's temporary folders, so that the next install reuses them
            self.build_lib = str(BUILD / "editable")
        self.build_temp = str(BUILD / f"objects-{PLATFORM}{sysconfig.get_config_var('EXT_SUFFIX')}")
        super().run()
        if self.inplace:  # or with PYTHONDONTWRITEBYTECODE every start would compile them again
            compileall.compile_dir(SOURCE, quiet=1)

    def build_extension(self, library: Extension) -> None:
        cores = os.cpu_count()
        finder, *others = cythonize(
            [library, *modules()],
            build_dir=str(BUILD / "c"),
            compiler_directives=DIRECTIVES,
            nthreads=cores if sys.platform == "linux" else 0,
            include_path=[str(SOURCE), str(COPIES)],
        )
        names = " ".join(module.name for module in others)
        write_if_changed(NAMES, f'#define MODULE_NAMES "{names}"\n')
        with ThreadPoolExecutor(cores) as pool:
            library.extra_objects = list(pool.map(self.build_object, others))
        library.sources = finder.sources
        library.depends += [str(NAMES), *library.extra_objects]
        super().build_extension(library)

    def build_object(self, module: Extension) -> str:
        """Compiles a module on its own, since each instruction set needs other flags."""
        (target,) = self.compiler.object_filenames(module.sources, output_dir=self.build_temp)
        if self.force or newer_group([*module.sources, *module.depends, __file__], target):
            self.compiler.compile(
                module.sources,
                output_dir=self.build_temp,
                include_dirs=module.include_dirs,
                extra_postargs=module.extra_compile_args,
            )
        return target


if __name__ == "__main__":
    setup(
        ext_modules=[extension(module_name(FINDER), FINDER, [])],
        cmdclass={"build_ext": CythonBuild},
        options={"build": {"build_base": str(BUILD)}},
    )
