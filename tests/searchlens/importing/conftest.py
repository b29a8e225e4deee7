import json

import pytest

import searchlens
from searchlens.importing import import_runs, summary_fields
from searchlens.location import open_database


@pytest.fixture
def load(in_bulk):
    """Imports bytes, text or a value as JSON, and returns each run as `show` gives it."""

    def load(content, name="log.json", **told):
        if not isinstance(content, bytes):
            content = (
                content if isinstance(content, str) else json.dumps(content, indent=1)
            ).encode()
        runs = import_runs(open_database(), content, name, **told)
        return [searchlens.show(run.id) | summary_fields(open_database(), run) for run in runs]

    return load


@pytest.fixture
def refusal(load):
    """The message with which a file is refused, having stored nothing."""

    def refusal(*args, **told):
        with pytest.raises(searchlens.BadInput) as refused:
            load(*args, **told)
        assert searchlens.runs() == []
        return str(refused.value)

    return refusal
