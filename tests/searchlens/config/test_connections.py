import pytest

from engine.errors import BadInput
from searchlens.config.connections import save_connection, saved_connections
from searchlens.config.server_models import models_at
from searchlens.location import open_database
from tests.keyed_server import ListingHandler


def test_visitors_neither_see_nor_save_connections(server, monkeypatch):
    save_connection(open_database(), "lab", server.url, "small")
    assert list(saved_connections(open_database())) == ["lab"]
    monkeypatch.setenv("SEARCHLENS_SHARED", "1")
    assert saved_connections(open_database()) == {}
    with pytest.raises(BadInput, match="shared server"):
        save_connection(open_database(), "mine", server.url, "small")


def test_an_address_with_a_key_is_not_saved(server):
    with pytest.raises(BadInput, match="not contain a password or a query"):
        save_connection(open_database(), "lab", f"{server.url}?key=secret", "small")


def test_a_damaged_file_is_not_overwritten(server, db):
    (file := db.with_name("runs.db.connections.json")).write_text("{oops")
    with pytest.raises(BadInput, match="Correct or delete it"):
        save_connection(open_database(), "lab", server.url, "small")
    assert file.read_text() == "{oops"


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ("/v1/responses", "/v1/models"),
        ("?api-version=2024-10-21", "/openai/models?api-version=2024-10-21"),
        ("/openai/responses?api-version=preview", "/openai/models?api-version=preview"),
        ("/openai/deployments/ours?api-version=preview", "/openai/models?api-version=preview"),
    ],
)
def test_models_are_listed_at_each_kind_of_address(servers, given, asked):
    server, seen = servers[0], []

    class Noting(ListingHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["api-key"]))
            super().do_GET()

    server.RequestHandlerClass = Noting
    assert models_at(server.url.removesuffix("/v1") + given, server.key) == ["large", "small"]
    assert seen == [(asked, server.key if "?" in given else None)]
