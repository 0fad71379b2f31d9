"""From a path or an upload to bytes, a format and text."""

import gzip
import io
import os
import re
import zlib
from pathlib import Path
from typing import Any

from fiberscope.errors import InputError, LimitError, Message, Remedy, listed
from fiberscope.io.foreign import SAVE_AS_ADVICE, refuse_foreign
from fiberscope.io.reading import FORMATS, Options, Reading

MAX_FILE_BYTES = 256 * 2**20
# GraphML and GML take some twenty times their size in memory.
MAX_GRAPH_FILE_BYTES = 64 * 2**20

_SUFFIXES = {".xlsx": "xlsx", ".graphml": "graphml", ".gml": "gml", ".mtx": "mtx"}
_SIGNATURES = {
    "xlsx": rb"PK\x03\x04",
    "mtx": rb"%%?MatrixMarket",
    "graphml": rb"<(?=[?!g])(?s:.*?)graphml",
    "pajek": rb"(?:%[^\n]*\n\s*)*\*(?:vertices|network)\s",
    "gml": rb"(?:(?:#|creator|version)[^\n]*\n\s*)*graph\s*\[",
}
# In a few labels the single-byte code pages cannot be told apart, so the usual one is assumed.
_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def is_file(data: object) -> bool:
    """Whether this is a path, an open file or a file's content."""
    return isinstance(data, str | os.PathLike | bytes | bytearray) or hasattr(data, "read")


def load(data: Any, options: Options, reading: Reading) -> bytes:
    """Return the content of a file, and record its name and format."""
    is_path = isinstance(data, str | os.PathLike)
    name = options.name or (data if is_path else getattr(data, "name", ""))
    reading.name = Path(name).name if isinstance(name, str | os.PathLike) else ""
    content = _from_path(data) if is_path else _from_stream(data)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = _from_stream(gzip.GzipFile(fileobj=io.BytesIO(content)))
        except (EOFError, zlib.error) as error:
            raise InputError(f"The gzip file is damaged ({error}). Fetch it again.") from None
    if not content.strip():
        raise InputError("The file is empty. Save or export it again.")
    if options.format is None:
        refuse_foreign(content, reading.name)
    reading.format = options.format or _format_of(content, reading.name)
    if reading.format in ("graphml", "gml"):
        require_size(len(content), "As GraphML or GML, the file", MAX_GRAPH_FILE_BYTES)
    return content


def require_size(n_bytes: int, what: str = "The file", most: int | None = None) -> None:
    """Refuse a file past the size limit."""
    most = most or MAX_FILE_BYTES
    if n_bytes > most:
        raise LimitError(
            f"{what} is larger than the limit of {most // 2**20} MB. Sum repeated pairs "
            "and save the three columns source, target and weight as CSV."
        )


def _from_path(path: Any) -> bytes:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            require_size(os.fstat(file.fileno()).st_size)
            return _from_stream(file)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot open {str(path)[:300]!r}: {reason}. Check the path.") from None


def _from_stream(data: Any) -> bytes:
    stream = io.BytesIO(data) if isinstance(data, bytes | bytearray) else data
    try:
        # An upload is read again after each correction, so it must be left where it was.
        start = stream.tell() if getattr(stream, "seekable", bool)() else None
        content = stream.read(MAX_FILE_BYTES + 1)
        if start is not None:
            stream.seek(start)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the file ({error}). Pass its path instead.") from None
    require_size(len(content))
    return content.encode(errors="replace") if isinstance(content, str) else content


def _format_of(content: bytes, name: str) -> str:
    start = content[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    for format_name, signature in _SIGNATURES.items():
        if re.match(signature, start, re.IGNORECASE):
            return format_name
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in (".net", ".paj") and b"*vertices" in content[:100_000].lower().replace(b"\0", b""):
        return "pajek"
    return _SUFFIXES.get(suffix, "text")


def decode(content: bytes, options: Options, reading: Reading) -> str:
    """Return the text of a file, with plain line ends."""
    reading.encoding = options.encoding or _encoding_of(content, reading)
    try:
        text = content.decode(reading.encoding).removeprefix("\ufeff")
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"The file cannot be read as {reading.encoding} text ({error}). Save it as UTF-8, or "
            "name its encoding with ",
            Remedy(encoding=...),
            ".",
        ) from None
    if "\0" in text:
        raise InputError(
            f"The file holds NUL characters, so it is damaged or is not text. {SAVE_AS_ADVICE}"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _encoding_of(content: bytes, reading: Reading) -> str:
    if b"\0" not in content and content.decode(errors="replace").encode() == content:
        return "utf-8"
    import chardet

    encoding = chardet.detect(content, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"The file is in none of the formats {listed(FORMATS)}. {SAVE_AS_ADVICE}")
    reading.notes.append(f"Decoded as {encoding}.")
    reading.advice.append(
        Message("If labels look wrong, name the file's encoding with ", Remedy(encoding=...), ".")
    )
    return encoding
