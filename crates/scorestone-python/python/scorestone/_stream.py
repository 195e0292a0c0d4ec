"""Verified bytes as a standard binary stream."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

    from ._native import Content

_PART_BYTES = 1 << 20


class _Raw(io.RawIOBase):
    def __init__(self, content: Content) -> None:
        self._content = content

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer, /) -> int:
        view = memoryview(buffer).cast("B")
        part = self._content.read(len(view))
        view[: len(part)] = part
        return len(part)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self._content.read(_PART_BYTES), b""))


def buffered(content: Content) -> io.BufferedIOBase:
    """Wraps `content` for `read`, `readline`, `shutil.copyfileobj` and `io.TextIOWrapper`."""
    return io.BufferedReader(_Raw(content), 1 << 16)
