"""A text file of any size, plain or gzipped, read once from start to end so that a pipe serves too."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from autotune_configs.errors import InputError
from autotune_configs.files import encoding_of

MAX_BYTES = 64 << 30
MAX_LINE_CHARS = 16 << 20
MAX_GZIP_RATIO = 500  # a log that repeats one line shrinks about 300 times, and a bomb 1,000

_CHUNK_BYTES = 1 << 20
_PACKED_CHUNK_BYTES = 4096  # gzip would read far ahead, and so hide a bomb's ratio
_RATIO_FREE_BYTES = 2 << 20  # up to this size, any ratio is allowed
_GZIP_MAGIC = b"\x1f\x8b"
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or a workbook; unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save the sheet as CSV",
    _GZIP_MAGIC: "gzipped twice; unpack it once",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it, or use gzip",
    b"\xfd7zXZ": "compressed with xz; unpack it, or use gzip",
    b"BZh9": "compressed with bzip2; unpack it, or use gzip",
}


class TextStream:
    """A file's text in chunks, whose lines end in `\\n`. `head` is the first megabyte, for telling the format."""

    def __init__(self, path: Path, chunks: Iterator[str]) -> None:
        self.path = path
        self.head = next(chunks, "")
        self.chunks = chain([self.head], chunks)

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Yield runs of whole lines, each after the number of its first line."""
        line, rest = 1, ""
        for chunk in self.chunks:
            whole, newline, unfinished = chunk.rpartition("\n")
            if newline:
                yield line, rest + whole
                line, rest = line + chunk.count("\n"), ""
            rest += unfinished
            if len(rest) > MAX_LINE_CHARS:
                raise InputError(f"this line is over the limit of {MAX_LINE_CHARS >> 20} MB", self.path, line)
        if rest:
            yield line, rest

    def lines(self) -> Iterator[str]:
        for _, block in self.blocks():
            for line in block.split("\n"):
                yield f"{line}\n"


@contextmanager
def open_stream(path: Path) -> Iterator[TextStream]:
    """Open a file as text, telling its compression and its encoding from its content."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", path) from None
    with file:
        yield TextStream(path, _decoded(_unpacked(file, path), path))


class _Counted(io.RawIOBase):
    """Counts the compressed bytes, since a pipe cannot tell its position."""

    def __init__(self, file: io.BufferedReader) -> None:
        self.file, self.size = file, 0

    def read(self, size: int = -1) -> bytes:
        data = self.file.read(min(size, _PACKED_CHUNK_BYTES))
        self.size += len(data)
        return data


def _unpacked(file: io.BufferedReader, path: Path) -> Iterator[bytes]:
    """Yield a file's bytes, gunzipped if need be, and refuse it once it passes a limit."""
    is_gzipped = file.peek(2).startswith(_GZIP_MAGIC)
    packed = _Counted(file)
    source = gzip.GzipFile(fileobj=packed) if is_gzipped else file
    size = 0
    try:
        while data := source.read(_CHUNK_BYTES):
            size += len(data)
            if size > MAX_BYTES:
                raise InputError(f"it is over the limit of {MAX_BYTES >> 30} GB", path)
            if is_gzipped and size > max(_RATIO_FREE_BYTES, MAX_GZIP_RATIO * packed.size):
                cause = f"it unpacks to over {MAX_GZIP_RATIO} times its size, the limit; if you trust it, gunzip it"
                raise InputError(cause, path)
            yield data
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip data is cut short or damaged: {error}", path) from None


def _decoded(chunks: Iterator[bytes], path: Path) -> Iterator[str]:
    """Yield the chunks as text. A file whose start is not valid Unicode is taken as Windows-1252."""
    head = next(chunks, b"")
    for magic, kind in _NOT_TEXT.items():
        if head.startswith(magic):
            raise InputError(f"it is not text, but {kind}", path)
    encoding = encoding_of(head)
    try:
        codecs.getincrementaldecoder(encoding)().decode(head)
    except UnicodeError:
        encoding = "cp1252"
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    # A lone \r ends a line only in a file that has no other ending; elsewhere it redraws a progress bar.
    carriage_return = "" if b"\n" in head else "\n"
    for data in chain([head], chunks):
        yield decoder.decode(data).replace("\r", carriage_return)
