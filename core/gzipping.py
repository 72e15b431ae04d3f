"""Ordinary gzip through ISA-L, which takes a fifth of the time that zlib does."""

from typing import Any

from isal import igzip, isal_zlib

# Neither has full annotations.
_gzip: Any = igzip
_zlib: Any = isal_zlib


def compress(data: bytes) -> bytes:
    return _gzip.compress(data, 2, mtime=0)


def decompress(data: bytes) -> bytes:
    """Raises `OSError` if the data is damaged. Only for our own: the output has no limit."""
    try:
        return _gzip.decompress(data)
    except (EOFError, _zlib.error) as error:
        raise OSError(str(error)) from error
