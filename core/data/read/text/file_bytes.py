"""A file that is read a slice at a time, so that a large one is never in memory whole."""

import io
import threading
from typing import BinaryIO

from core.errors import UserError
from core.words import tr


class FileBytes:
    """Unlike a memory map, it cannot crash the program if the file shrinks or its drive is pulled out."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name, self._lock = file, name, threading.Lock()
        self._size = file.seek(0, io.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        start, end, _ = span.indices(self._size)
        with self._lock:
            self._file.seek(start)
            part = self._file.read(max(0, end - start))
        if len(part) < end - start:
            raise UserError(
                tr("{file} changed while it was being read.", file=self._name), tr("Open it again.")
            )
        return part


Bytes = bytes | FileBytes
