"""The profile under which macOS's sandbox-exec runs a child."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

from engine.sandbox.interpreter import own_files
from engine.sandbox.launch import SCRIPT

SYSTEM = [
    "/usr/lib",
    "/System/Library",
    "/System/Volumes/Preboot/Cryptexes",
    "/private/var/db/dyld",
]

# Sysctls are named because others reveal the environments of other processes.
PROFILE = """(version 1)
(deny default)
(allow process-exec {programs})
(allow file-read* file-map-executable {programs} {readable})
(allow file-read* (literal "/") (literal "/dev/urandom") (literal "/dev/null"))
(allow file-write-data (literal "/dev/null"))
(allow file-read-metadata)
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.hostname" "kern.version" "kern.usrstack64"))
"""


def _beneath(paths: Iterable[Path]) -> str:
    quoted = (json.dumps(str(path.resolve()), ensure_ascii=False) for path in paths)
    return " ".join(f"(subpath {path})" for path in quoted)


def wrapper() -> tuple[str, ...]:
    # A framework build's launcher hands over to Python.app, which links to the file `Python`.
    base = Path(sys.base_prefix)
    programs = [Path(sys.executable), base / "Resources" / "Python.app", base / "Python"]
    readable = [*own_files(), *map(Path, SYSTEM), SCRIPT, Path(sys.prefix, "pyvenv.cfg")]
    profile = PROFILE.format(programs=_beneath(programs), readable=_beneath(readable))
    return "/usr/bin/sandbox-exec", "-p", profile
