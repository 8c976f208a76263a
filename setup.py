"""Compiles the library into prefab._native, from the lists that Make and CMake read."""
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# pkg-config's names for each library, and Debian's.
LIBRARIES = {("msgpack-c", "msgpack"): "libmsgpack-dev", ("libuv",): "libuv1-dev",
             ("yaml-0.1",): "libyaml-dev"}
PKG_CONFIG = os.environ.get("PKG_CONFIG", "pkg-config")
BUILD = "build/python"


def matches(pattern: str, file: str) -> list[str]:
    return re.findall(pattern, Path(file).read_text(encoding="utf-8"), re.MULTILINE)


def files(pattern: str, folders: list[str]) -> list[str]:
    return sorted(file.as_posix() for folder in folders for file in Path(folder).rglob(pattern))


def exists(package: str) -> bool:
    try:
        return subprocess.call([PKG_CONFIG, "--exists", package]) == 0
    except OSError:
        sys.exit(f"prefab needs {PKG_CONFIG} to find its libraries. "
                 f"On Debian: apt-get install pkg-config {' '.join(LIBRARIES.values())}")


def library_flags(option: str) -> list[str]:
    found = {names: next(filter(exists, names), "") for names in LIBRARIES}
    missing = [names for names in LIBRARIES if not found[names]]
    if missing:
        sys.exit(f"prefab needs {', '.join(names[0] for names in missing)}, with headers. On "
                 f"Debian: apt-get install {' '.join(LIBRARIES[names] for names in missing)}")
    return shlex.split(subprocess.check_output([PKG_CONFIG, option, *found.values()], text=True))


class Build(build_ext):  # type: ignore[misc]
    """Looks for the libraries only when it compiles, since an sdist needs none."""

    def get_source_files(self) -> list[str]:
        return [*NATIVE.sources, *NATIVE.depends]

    def build_extension(self, extension: Any) -> None:
        extension.extra_compile_args += library_flags("--cflags")
        extension.extra_link_args += library_flags("--libs")
        one_by_one = self.compiler.compile

        def side_by_side(sources: list[str], **options: Any) -> list[str]:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                jobs = [pool.submit(one_by_one, [source], **options) for source in sources]
            return [job.result()[0] for job in jobs]

        self.compiler.compile = side_by_side
        super().build_extension(extension)


FOLDERS = matches(r"^(\S+) +(?:runtime|library|python)$", "src/layers")
NATIVE = Extension(
    "prefab._native", files("*.c", FOLDERS), include_dirs=["include", "src"], libraries=["m"],
    depends=[*files("*.h", ["include", *FOLDERS]), "src/layers", "src/flags"],
    extra_compile_args=matches(r"^-.*", "src/flags"),
    # Its calls stay inside it, also in a process that has another libprefab.
    extra_link_args=["-Wl,-Bsymbolic"] if sys.platform == "linux" else [])

os.makedirs(BUILD, exist_ok=True)
setup(version=matches(r'^#define PF_VERSION "(.*)"', "include/prefab/base.h")[0],
      ext_modules=[NATIVE], cmdclass={"build_ext": Build},
      options={"build": {"build_base": BUILD}, "egg_info": {"egg_base": BUILD}})
