"""How the project uses Numba: one decorator, one cache, and the few primitives that Numba lacks."""

import atexit
import hashlib
import logging
import os
import pickle
import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import llvmlite.binding
import numba
import platformdirs
from llvmlite import ir
from numba.core import cgutils, event, types
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.types.misc import CPointer, unliteral
from numba.extending import intrinsic

from sakiyomi.structs import Array

_logger = logging.getLogger("sakiyomi")
_SOURCE_ROOT = Path(__file__).parent.parent
_OWN_IMPORT = re.compile(rb"^from (sakiyomi[\w.]+) import", re.MULTILINE)


@cache
def _fingerprint(module: str) -> str:
    """Hash a module with all that it imports: Numba alone would miss a change in a callee's file."""
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    source = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    imported = "".join(_fingerprint(name.decode()) for name in _OWN_IMPORT.findall(source))
    return hashlib.sha256(source + f"{imported}{numba.config.BOUNDSCHECK}".encode()).hexdigest()[:16]


@cache
def _cache_root() -> Path:
    """Where the user's cache cannot be written, a folder that lasts for this process and serves its workers too."""
    root = Path(os.environ.get("SAKIYOMI_CACHE") or platformdirs.user_cache_dir("sakiyomi"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError as error:
        _logger.warning(f"sakiyomi cannot cache in {root} ({error.strerror}); set SAKIYOMI_CACHE to start faster.")
        root = Path(tempfile.mkdtemp())
        os.environ["SAKIYOMI_CACHE"] = str(root)
        atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root


def cache_folder(module: str) -> Path:
    """Where things derived from this version of a module are kept."""
    return _cache_root() / _fingerprint(module)


class _Cache(FunctionCache):  # type: ignore[misc]
    """A cache that is damaged, or a disk that is full, costs only a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        users_choice, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder(function.__module__))
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = users_choice

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import its whole compiler, which takes longer than most of our commands."""
        try:
            return self._load_overload(signature, context)
        except OSError, EOFError, pickle.UnpicklingError:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """Compiles once for all integer types and constants, where Numba would compile once for each."""

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        integers = (types.Integer, types.IntEnumMember)
        widened = [types.int64 if isinstance(arg, integers) else unliteral(arg) for arg in args]
        return super().get_call_template(tuple(widened), kws)

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock:
            if not isinstance(self._cache, _Cache):  # type: ignore[has-type]
                self._cache = _Cache(self.py_func)  # not before it is needed: most kernels never are
            return super().compile(signature)


def kernel[Function: Callable[..., Any]](function: Function, **more_options: bool) -> Function:
    """Compile on first use and cache on disk. Kernels allocate nothing and check no bounds."""
    options = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "boundscheck": None}
    return cast(Function, _Kernel(function, targetoptions=options | more_options))


def inlined_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """For the inside of the hottest loops, where LLVM would not inline by itself."""
    return kernel(function, forceinline=True)


def threaded_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """For long calls from Python, during which other threads may run."""
    return kernel(function, nogil=True)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, compilation: Any) -> None:
        if not self.given and isinstance(compilation.data["dispatcher"], _Kernel):
            self.given = True
            _logger.warning("sakiyomi is compiling its kernels: up to a minute, this once.")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())

_linked_arrays: dict[str, Array] = {}  # keeps them alive


def linked_array(name: str, values: Array) -> Callable[[], list[int]]:
    """Let kernels index a large flat array as `array()[index]`.

    Numba would copy a global array into every kernel that reaches it, or refuse to cache the kernel.
    """
    symbol, pointer = f"sakiyomi_{name}", CPointer(numba.from_dtype(values.dtype))
    _linked_arrays[symbol] = values
    llvmlite.binding.add_symbol(symbol, values.ctypes.data)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        items = ir.ArrayType(context.get_data_type(pointer.dtype), len(values))
        array = builder.module.globals.get(symbol) or ir.GlobalVariable(builder.module, items, symbol)
        return builder.bitcast(array, context.get_value_type(pointer))

    return cast(Callable[[], list[int]], intrinsic(lambda context: (pointer(), generate)))


def _count_bits(context: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


def _lowest_bit(context: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.false_bit)


def _clear(context: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        cgutils.memset(builder, args[0], cgutils.intp_t(record.size), 0)

    return types.void(record), generate


def _copy(context: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, args[0], args[1], cgutils.intp_t(target.size), 1)

    return types.void(target, target), generate


# For kernels only.
count_bits: Callable[[int], int] = intrinsic(_count_bits)
lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)  # its position; 64 for an empty mask
clear_record: Callable[[Any], None] = intrinsic(_clear)
copy_record: Callable[[Any, Any], None] = intrinsic(_copy)  # (target, source)


@kernel
def has(mask: int, bit: int) -> bool:
    return (mask >> bit) & 1 != 0


@kernel
def scramble(value: int) -> int:
    """Map an integer to a well-mixed, non-negative one (the SplitMix64 output function)."""
    bits = numba.uint64(value) + numba.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> numba.uint64(30))) * numba.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> numba.uint64(27))) * numba.uint64(0x94D049BB133111EB)
    return int(numba.int64((bits ^ (bits >> numba.uint64(31))) >> numba.uint64(1)))
