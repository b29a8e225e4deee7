"""Reading text as people save it, and writing numbers as people read them."""

import json
import math
import re
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from engine.errors import BadInput

MAX_INPUT_BYTES = 10_000_000


def read_bytes(path: str | Path, limit: int) -> bytes:
    """One byte more than the limit, if there is one, so that the reader can tell."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (ValueError, RuntimeError):
        # It holds a NUL, or starts with the ~ of a user that does not exist.
        raise BadInput(f"Cannot read {str(path)!r}: it is not a valid path. Correct it.") from None


def read_file(path: str | Path, limit: int = MAX_INPUT_BYTES) -> str:
    return decode(read_bytes(path, limit), str(path), limit)


def decode(data: bytes, name: str, limit: int = MAX_INPUT_BYTES) -> str:
    if data.startswith(b"\x1f\x8b") and len(data) <= limit:
        data = _unzipped(data, name, limit)
    if len(data) > limit:
        raise BadInput(f"{name} is over the limit of {limit // 10**6} MB. Use a smaller file.")
    try:
        # Unicode only. An older encoding can only be guessed, and a wrong guess raises no error.
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(
            f"{name} is not a text file in UTF-8 or UTF-16 (see line {line:,}). Save it as UTF-8; "
            "in Excel, choose CSV UTF-8."
        ) from None
    if re.search(r"[\x00-\x06]", text):
        raise BadInput(f"{name} is not a text file. Save it as UTF-8 text.")
    return text


def _unzipped(data: bytes, name: str, limit: int) -> bytes:
    stream = zlib.decompressobj(wbits=31)
    with suppress(zlib.error):
        data = stream.decompress(data, limit + 1)
        if stream.eof or len(data) > limit:
            return data
    raise BadInput(f"{name} is a damaged gzip file. Download it again.")


def storable(text: str) -> str:
    """Replace half a surrogate pair, which JSON and shells can carry and UTF-8 cannot."""
    return text.encode("utf-8", errors="replace").decode("utf-8")


def tidy(text: str) -> str:
    """Drop byte-order marks, and make line ends and spaces plain."""
    plain = storable(text).replace("\ufeff", "").replace("\u200b", "").replace("\xa0", " ")
    return "\n".join(line.rstrip() for line in plain.splitlines()).strip("\n")


def clipped(text: str, width: int) -> str:
    """On one line, of at most `width` characters."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def mentions(text: str, name: str) -> bool:
    wanted = " ".join(words_of(name))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words_of(text))} "


def read_share(text: str) -> float | None:
    """A number from 0 to 1, written as 0.8 or as 80%. None if it is anything else."""
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return share if 0 <= share <= 1 else None


@lru_cache(maxsize=4096)
def number(value: float | None) -> str:
    if value is None:
        return "no value"
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return f"{round(value, 2):g}" if abs(value) >= 1 else f"{value + 0.0:.2g}"


def count(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"
