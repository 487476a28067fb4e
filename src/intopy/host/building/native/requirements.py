"""What a build needs installed, and one line for whatever is missing."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import sysconfig
from importlib.metadata import PackageNotFoundError, version
from typing import Final

from intopy.host.errors import Failure

# The extra `native` names these too. Only this mypy's internals are known.
MYPY_RELEASE: Final = "2.5"
_PACKAGES: Final = ("mypy", "setuptools", "pytest", "packaging")
_INSTALL: Final = "pip install 'intopy[native]'"
_VARIABLES: Final = ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS", "LDSHARED", "ARCHFLAGS")

SUFFIX: Final[str] = sysconfig.get_config_var("EXT_SUFFIX")


def require_tools() -> None:
    # Compiled code relies on the GIL to keep fields and reference counts whole.
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        raise Failure("build needs a Python with the GIL, not a free-threaded one")
    for name in _PACKAGES:
        try:
            found = version(name)
        except PackageNotFoundError:
            raise Failure(f"build needs {name}: {_INSTALL}") from None
        if name == "mypy" and not found.startswith(f"{MYPY_RELEASE}."):
            raise Failure(f"build needs mypy {MYPY_RELEASE}, not {found}: {_INSTALL}")
    try:
        shlex.split(os.environ.get("CFLAGS", ""))
        compiler = _compiler()
    except ValueError as error:
        raise Failure(f"cannot read CC and CFLAGS: {str(error).lower()}") from None
    # On Windows, setuptools looks for Microsoft's compiler, and names it if it fails.
    if sys.platform != "win32" and not shutil.which(compiler):
        mend = (
            "run xcode-select --install" if sys.platform == "darwin" else "install gcc"
        )
        raise Failure(
            f"build needs a C compiler, and found no {compiler}: {mend},"
            " or name another in CC"
        )
    if not os.path.isfile(os.path.join(sysconfig.get_path("include"), "Python.h")):
        release = sysconfig.get_python_version()
        raise Failure(
            f"build needs Python's headers: install python{release}-dev"
            f" (Debian, Ubuntu) or python{release}-devel (Fedora)"
        )


def toolchain() -> str:
    """Changes when the same Python might compile to other machine code."""
    program = shutil.which(_compiler())
    changed = os.stat(program).st_mtime_ns if program else 0
    settings = [os.environ.get(name) for name in _VARIABLES]
    return repr((sys.version, SUFFIX, version("mypy"), program, changed, settings))


def _compiler() -> str:
    command = os.environ.get("CC") or sysconfig.get_config_var("CC") or ""
    return next(iter(shlex.split(command)), "cc")
