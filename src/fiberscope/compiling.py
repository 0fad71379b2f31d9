"""How this package calls Numba: the options are chosen here and nowhere else."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba

njit: Any = numba.njit  # its published signature leaves out options that are used here

# Reference counts on the state's arrays cost several times the arithmetic of a move. Code compiled
# without them cannot allocate, and must not return an array.
_UNCOUNTED = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# Compiled code anywhere may use these too.
_SHARED = ("compiling.py", "summation.py", "diagnostics/attractors.py")


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile an entry point that may allocate. It is cached on disk and releases the GIL."""
    return _entry_point(function, {"error_model": "numpy"})


def hot_loop[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile an entry point like `compiled`, but without reference counts."""
    return _entry_point(function, _UNCOUNTED)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper into each of its callers. Only compiled code may call it."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True, **_UNCOUNTED)(function))


def expanded[Function: Callable[..., Any]](function: Function) -> Function:
    """Paste a helper into its callers before compiling, so that it can return records."""
    return cast(Function, njit(inline="always")(function))


def outlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a large or rarely used helper once. Only compiled code may call it."""
    return cast(Function, njit(no_cpython_wrapper=True, **_UNCOUNTED)(function))


def _entry_point[Function: Callable[..., Any]](
    function: Function, options: dict[str, Any]
) -> Function:
    # Numba's cache notices edits to a function's own file only. Naming the cache entry after the
    # whole subpackage keeps an edited helper from leaving stale machine code in use.
    folder = Path(function.__code__.co_filename).parent
    while _is_package(folder.parent) and _is_package(folder.parent.parent) and folder.name:
        folder = folder.parent
    function.__qualname__ += f"_{_checksum(folder):08x}"
    dispatcher = njit(nogil=True, **options)(function)
    # With no writable folder at all, each process compiles for itself.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").exists()


@cache
def _checksum(folder: Path) -> int:
    shared = (Path(__file__).parent / name for name in _SHARED)
    sources = [*shared, *sorted(folder.glob("**/*.py" if _is_package(folder) else "*.py"))]
    return zlib.crc32(b"".join(source.read_bytes() for source in sources))
