"""Gets a published log's files into the cache, by download or from the user, and imports them."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path

from engine.errors import BadInput
from engine.text import decode
from searchlens.config.sharing import is_visitor
from searchlens.importing import import_runs
from searchlens.published.catalogue import File, Published
from storage.database import Database
from storage.runs import RunInfo

SECONDS_TO_WAIT = 30


def _place(file: File) -> Path:
    folder = os.environ.get("SEARCHLENS_CACHE") or user_cache_path("searchlens", appauthor=False)
    return Path(folder, f"{file.sha256[:16]}-{file.name}")


def missing(log: Published) -> list[File]:
    """Those of its files that the cache lacks, or holds in a damaged form."""

    def is_whole(path: Path, file: File) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == file.sha256

    return [file for file in log.files if not is_whole(_place(file), file)]


def where_to_get(log: Published) -> str:
    return " and ".join(log.url(file) for file in missing(log))


def download(log: Published) -> None:
    """A file is kept only if its SHA-256 is the pinned one."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=SECONDS_TO_WAIT)
    for file in missing(log):
        place, url = _place(file), log.url(file)
        try:
            pooch.retrieve(url, file.sha256, place.name, place.parent, downloader=downloader)
        except (OSError, ValueError) as error:
            if status := getattr(getattr(error, "response", None), "status_code", None):
                cause = f"the server answered {status}"
            elif isinstance(error, OSError):
                cause = "there is no connection" if hasattr(error, "request") else str(error)
            else:
                cause = "the download is not the published file, as its SHA-256 differs"
            raise BadInput(
                f"Could not download {log.name}: {cause}. Get {where_to_get(log)} another way, and "
                "give it with --file, or upload it on its card on the home page."
            ) from None


def keep(log: Published, data: bytes, name: str) -> None:
    """Takes a copy that the user got by other means."""
    digest = hashlib.sha256(data).hexdigest()
    if not (file := next((file for file in log.files if file.sha256 == digest), None)):
        raise BadInput(
            f"{name} is not a file of {log.name}, as its SHA-256 differs. Save "
            f"{' or '.join(map(log.url, log.files))} unchanged. Any other log can be imported."
        )
    try:
        _place(file).parent.mkdir(parents=True, exist_ok=True)
        _place(file).write_bytes(data)
    except OSError as error:
        raise BadInput(f"The cache cannot be written: {error}. Set SEARCHLENS_CACHE.") from None


def runs_of(database: Database, log: Published) -> list[RunInfo]:
    """Imported from the cache, unless they have been before."""
    if missing(log):
        own = "Give that too, with --file. What you gave is kept."
        fix = "Ask this server's host to fetch it." if is_visitor(database) else own
        raise BadInput(f"{log.name} still lacks {where_to_get(log)}. {fix}")
    file = log.input
    text = decode(_place(file).read_bytes(), file.name, file.size) if file else None
    data = _place(log.log).read_bytes()
    return import_runs(database, data, log.name, None, text, log.model)
