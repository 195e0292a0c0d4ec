"""A table's columns as a pandas frame."""

from __future__ import annotations

from importlib import import_module
from typing import Any

# By name, so that a type checker that reads this package needs neither them nor their stubs.
numpy = import_module("numpy")
pandas = import_module("pandas")


def _array(kind: str, values: Any, nulls: Any) -> Any:
    if kind == "text":
        return pandas.array(values, dtype="string")
    is_null = numpy.frombuffer(nulls, bool)
    if kind == "flag":
        return pandas.arrays.BooleanArray(numpy.frombuffer(values, bool), is_null)
    if kind == "integer":
        return pandas.arrays.IntegerArray(numpy.frombuffer(values, "int64"), is_null)
    if kind == "float":
        return numpy.where(is_null, numpy.nan, numpy.frombuffer(values, "float64"))
    times = numpy.where(is_null, numpy.datetime64("NaT", "us"), numpy.frombuffer(values, "datetime64[us]"))
    return pandas.DatetimeIndex(times, tz="UTC").array


def to_pandas(names: list[str], columns: list[tuple[str, Any, Any]]) -> Any:
    """Each column is its kind, its values as a list of text or as bytes, and a byte for each that is null."""
    arrays = {name: _array(*column) for name, column in zip(names, columns, strict=True)}
    return pandas.DataFrame(arrays, copy=False)
