"""Compiles every module that has a .pxd file beside it, and links them all into one library.

With ISOTOK_SANITIZE=1 it builds with bounds checks, AddressSanitizer and UBSan, in its own folder.
ISOTOK_CFLAGS holds compiler flags that override the usual ones, such as -O0 for a quick build.
"""

import compileall
import os
import platform
import re
import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.modified import newer_group

SOURCE = Path("src")
IMPORTER = SOURCE / "isotok/_compiled.py"
HEADERS = [str(header) for header in SOURCE.rglob("*.h")]
VECTOR_MARK = "# Built once for each instruction set."
CHECKED = bool(os.environ.get("ISOTOK_SANITIZE"))
BUILD = Path("build/checked" if CHECKED else "build")
COPIES = BUILD / "kernels"
MODULE_TABLE = BUILD / "include/compiled_modules.h"
DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "boundscheck": CHECKED,
    "cdivision": True,
    "freethreading_compatible": True,
    "initializedcheck": False,
    "wraparound": False,
}
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off", "-w"]
# Packing neighbouring scalars into vectors only adds moves and stalls to these loops.
FLAGS += ["-fno-tree-slp-vectorize"] if FLAGS else []
# conda's Python asks for link-time optimization, which redoes every build whole, on one core.
FLAGS += ["-fno-lto"] if FLAGS else []
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if CHECKED else []
if CHECKED:
    FLAGS += ["-O0", "-g1", *SANITIZERS]
FLAGS += os.environ.get("ISOTOK_CFLAGS", "").split()
KERNELS = {"portable": []}
# On macOS, ARCHFLAGS can ask for another processor than the one that Python was built for.
PLATFORM = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
IS_X86 = "x86_64" in PLATFORM or "amd64" in PLATFORM
IS_ARM = "aarch64" in PLATFORM or "arm64" in PLATFORM
# A universal build for macOS compiles each file for both, and so can have the vectors of neither.
if IS_ARM and not IS_X86 and sys.platform != "win32":
    KERNELS["neon"] = ["-DISOTOK_NEON"]
elif IS_X86 and sys.platform == "win32":
    KERNELS["avx2"] = ["-DISOTOK_AVX2", "/arch:AVX2"]
elif IS_X86 and not IS_ARM:
    KERNELS["avx2"] = ["-DISOTOK_AVX2", "-mavx2", "-mbmi", "-mbmi2"]
    KERNELS["avx512"] = ["-DISOTOK_AVX512", "-mavx512bw", "-mbmi", "-mbmi2"]


def dependencies() -> Iterator[str]:
    """onigurumacffi needs a system package where it has no wheel, and no marker tells all such."""
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))
    is_musl = sys.platform == "linux" and platform.libc_ver()[0] != "glibc"
    for requirement in project["dependency-groups"]["runtime"]:
        if not requirement.startswith("onigurumacffi"):
            yield requirement
        elif sysconfig.get_config_var("Py_GIL_DISABLED") or is_musl:
            continue
        elif sys.platform == "darwin":
            # macOS 14 on Arm and 13 on Intel. Elsewhere, pip cannot read a release as a version.
            release = 23 if platform.machine() == "arm64" else 22
            yield f"{requirement.partition(';')[0]}; platform_release >= '{release}'"
        else:
            yield requirement


def extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        name,
        [str(source)],
        include_dirs=[str(SOURCE), str(MODULE_TABLE.parent)],
        extra_compile_args=FLAGS + flags,
        extra_link_args=SANITIZERS,
    )


def module_name(source: Path) -> str:
    return ".".join(source.relative_to(SOURCE).with_suffix("").parts)


def write_if_changed(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text("utf-8") != text:
        path.write_text(text, "utf-8")


def vector_build(source: Path, kernel: str, vector_modules: list[Path]) -> Extension:
    """A copy of the module for one instruction set, which imports the same copies of the others."""
    name = f"{module_name(source)}_{kernel}"
    others = "|".join(re.escape(module_name(other)) for other in vector_modules)
    for suffix in (".pxd", ".py"):
        text = source.with_suffix(suffix).read_text("utf-8")
        text = re.sub(rf"({others})\b", rf"\1_{kernel}", text)
        copy = COPIES / (name.replace(".", "/") + suffix)
        write_if_changed(copy, text)
    return extension(name, copy, KERNELS[kernel])


def modules() -> Iterator[Extension]:
    sources = [path.with_suffix(".py") for path in sorted(SOURCE.rglob("*.pxd"))]
    sources = [source for source in sources if source.exists() and source != IMPORTER]
    vector_modules = [
        source for source in sources if VECTOR_MARK in source.with_suffix(".pxd").read_text("utf-8")
    ]
    for source in sources:
        if source in vector_modules:
            yield from (vector_build(source, kernel, vector_modules) for kernel in KERNELS)
        else:
            yield extension(module_name(source), source, [])


def init_symbol(name: str) -> str:
    """Python's own is made of the last part of a name, which two modules can share."""
    return "init_" + name.replace(".", "__")


def module_table(names: list[str]) -> str:
    symbols = [init_symbol(name) for name in names]
    lines = [f'#define MODULE_NAMES "{" ".join(names)}"']
    lines += [f"PyObject *{symbol}(void);" for symbol in symbols]
    lines += [f"static PyObject *(*const MODULE_INITS[])(void) = {{{', '.join(symbols)}}};"]
    lines += ["#define module_definition(number) ((void *)MODULE_INITS[number]())"]
    return "\n".join(lines) + "\n"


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
        importer, *others = cythonize(
            [library, *modules()],
            build_dir=str(BUILD / "c"),
            compiler_directives=DIRECTIVES,
            nthreads=cores if sys.platform == "linux" else 0,
            include_path=[str(SOURCE), str(COPIES)],
        )
        write_if_changed(MODULE_TABLE, module_table([module.name for module in others]))
        with ThreadPoolExecutor(cores) as pool:
            library.extra_objects = list(pool.map(self.build_object, others))
        library.sources = importer.sources
        library.depends += [str(MODULE_TABLE), *library.extra_objects]
        super().build_extension(library)

    def build_object(self, module: Extension) -> str:
        """Compiles a module on its own, since each instruction set needs other flags."""
        (target,) = self.compiler.object_filenames(module.sources, output_dir=self.build_temp)
        if self.force or newer_group([*module.sources, *HEADERS, __file__], target):
            self.compiler.compile(
                module.sources,
                output_dir=self.build_temp,
                macros=[(f"PyInit_{module.name.rpartition('.')[2]}", init_symbol(module.name))],
                include_dirs=module.include_dirs,
                extra_postargs=module.extra_compile_args,
            )
        return target


if __name__ == "__main__":
    setup(
        install_requires=list(dependencies()),
        ext_modules=[extension(module_name(IMPORTER), IMPORTER, [])],
        cmdclass={"build_ext": CythonBuild},
        options={"build": {"build_base": str(BUILD)}},
    )
