"""NumPy record layouts declared as annotated classes, so that kernels read well and type-check."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
type Rows[Item] = list[Item] | Any  # an array that Python hands to a kernel, which sees it as a list of these

# All signed: Numba turns a mix of signed and unsigned 64-bit values into floats.
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]
Bool = Annotated[bool, np.bool_]
Float = Annotated[float, np.float32]


def _dtype(annotation: Any) -> np.dtype[Any]:
    if get_origin(annotation) is not Annotated:
        return np.dtype(annotation.dtype)
    base, detail = get_args(annotation)
    if get_origin(base) is not list:
        return np.dtype(detail)
    item = _dtype(get_args(base)[0])
    return np.dtype((item.base, (detail, *item.shape)))


class Struct:
    """A record layout. Fields are the scalars above, other structs, or `Annotated[list[...], length]`.

    The class is never instantiated: a value "of" it is an element of an array made by `zeros`.
    """

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        fields = [(name, _dtype(annotation)) for name, annotation in cls.__annotations__.items()]
        cls.dtype = np.dtype(fields, align=True)

    @classmethod
    def zeros(cls, shape: int | tuple[int, ...] = 1) -> Array:
        return np.zeros(shape, cls.dtype)


def flatten(records: Array, scalar: type[np.generic]) -> Array:
    """View records whose fields all have one type as a last axis of that type."""
    return records[..., None].view(scalar)


def select(records: Array, rows: Any) -> Array:
    """`records[rows]`, copied as bytes: NumPy would go field by field, a hundred times slower."""
    return records.view(f"V{records.itemsize}")[rows].view(records.dtype)


def concatenate(parts: Sequence[Array]) -> Array:
    """As bytes, like `select`."""
    return np.concatenate([part.view(f"V{part.itemsize}") for part in parts]).view(parts[0].dtype)
