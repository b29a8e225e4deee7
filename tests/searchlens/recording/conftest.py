import pytest

import searchlens
from searchlens.recording import rerun
from tests.searchlens.recording.programs import GREEDY, greedy_model, program


@pytest.fixture(autouse=True)
def impatient(monkeypatch, in_bulk):
    monkeypatch.setattr(rerun, "PATIENCE", 0.5)


@pytest.fixture
def record(server, tmp_path):
    """Records a program's source, by default the greedy search."""
    server.answer = greedy_model

    def run(source=GREEDY, **options):
        return searchlens.record(program(tmp_path, source), **{"base_url": server.url} | options)

    return run
