import io
import sys
import time

import pytest

from searchlens.api import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


def written_to(stream, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "SECONDS_BEFORE_BAR", 0.01)
    with progress.progress_bar("Sweep", "runs", 2) as bar:
        for _ in range(2):
            time.sleep(0.12)
            bar.update()
    return stream.getvalue()


@pytest.mark.parametrize("stream", [Terminal, Notebook])
def test_a_bar_is_drawn_where_a_person_watches(stream, monkeypatch):
    assert "\rSweep:  50%" in written_to(stream(), monkeypatch)


def test_a_log_file_gets_no_bar(monkeypatch):
    assert written_to(io.StringIO(), monkeypatch) == ""


def test_a_long_job_writes_plain_lines_to_a_log_file(monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LOG_LINES", 0.01)
    assert written_to(io.StringIO(), monkeypatch) == (
        "Sweep: 1 of 2 runs so far\nSweep: 2 of 2 runs so far\n"
    )
