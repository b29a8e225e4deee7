"""Builds a wheel with one top-level name, so it cannot shadow a user's own `engine`."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDERS = ["engine", "pages", "storage", "viz", ".streamlit"]
INTERNAL_IMPORT = re.compile(r"^(\s*from )(app|engine|pages|storage|viz)\b", re.MULTILINE)


class NestUnderOnePackage(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.staging = Path(tempfile.mkdtemp())
        if version == "editable":
            return
        skip = shutil.ignore_patterns("__pycache__", "secrets.toml")
        shutil.copytree(
            Path(self.root, "searchlens"), self.staging, ignore=skip, dirs_exist_ok=True
        )
        shutil.copy(Path(self.root, "app.py"), self.staging)
        for folder in FOLDERS:
            shutil.copytree(Path(self.root, folder), self.staging / folder, ignore=skip)
        for path in self.staging.rglob("*.py"):
            source = INTERNAL_IMPORT.sub(r"\1searchlens.\2", path.read_text("utf-8"))
            path.write_text(source, "utf-8")
        build_data["force_include"][str(self.staging)] = "searchlens"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.staging)
