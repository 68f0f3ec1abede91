"""meson-python's build backend, with the tags that fit this wheel.

The package loads its library with ctypes, so one wheel serves every Python 3. It bundles all that
it links but glibc, so it is a manylinux wheel for the newest glibc whose symbols it uses.
"""

import platform
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

import mesonpy
from mesonpy import build_sdist, get_requires_for_build_sdist, get_requires_for_build_wheel

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]


def _glibc_minors(wheel: Path) -> list[int]:
    with zipfile.ZipFile(wheel) as archive:
        binaries = [archive.read(name) for name in archive.namelist() if "/lib/" in name]
    return [int(minor) for data in binaries for minor in re.findall(rb"GLIBC_2\.(\d+)", data)]


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    wheel = Path(wheel_directory, mesonpy.build_wheel(wheel_directory, config_settings))
    tags = ["--python-tag=py3", "--abi-tag=none"]
    if minors := _glibc_minors(wheel):
        tags.append(f"--platform-tag=manylinux_2_{max(minors)}_{platform.machine()}")
    command = [sys.executable, "-m", "wheel", "tags", "--remove", *tags, str(wheel)]
    return subprocess.check_output(command, text=True).strip()
