from contextlib import suppress

import pytest

import searchlens
from searchlens.config.keys import Keyring
from searchlens.config.server_models import models_at

pytestmark = pytest.mark.usefixtures("in_bulk")
SMALL = {"width": 1, "breadth": 2, "samples": 1}


def run(**options):
    options = {"model": "openai:small", "pause_at": 2} | options
    return searchlens.run("game24", method="tot-bfs", settings=SMALL, **options)


def keys_seen(servers):
    return [each.keys_seen for each in servers]


@pytest.mark.parametrize("from_environment", [False, True])
def test_a_key_that_names_no_role_stays_with_the_default_address(
    servers, monkeypatch, from_environment
):
    a, b, _ = servers
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("OPENAI_API_KEY", a.key if from_environment else "another")
    given = {} if from_environment else {"api_key": a.key}
    with pytest.raises(searchlens.ModelFailure, match="OPENAI_API_KEY_EVALUATOR") as failure:
        run(base_url={"default": a.url, "evaluator": b.url}, **given)
    # Nor does it pass to the other server once a branch has no more use for its own.
    models = {"default": "sim", "evaluator": "openai:small"}
    with pytest.raises(searchlens.ModelFailure):
        searchlens.branch(failure.value.run, 1, model=models, **given)
    assert keys_seen(servers) == [{a.key}, set(), set()]


def test_each_role_can_be_given_its_own_key(servers):
    a, b, _ = servers
    run(
        base_url={"policy": a.url, "evaluator": b.url},
        api_key={"policy": a.key, "evaluator": b.key},
    )
    assert keys_seen(servers) == [{a.key}, {b.key}, set()]


def test_a_run_keeps_its_address_and_gets_no_key_of_the_environments_next_server(
    servers, monkeypatch
):
    a, _, default = servers
    paused = run()
    monkeypatch.setenv("OPENAI_BASE_URL", a.url)
    monkeypatch.setenv("OPENAI_API_KEY", a.key)
    with pytest.raises(searchlens.ModelFailure, match="No key was sent"):
        searchlens.resume(paused)
    assert keys_seen(servers) == [set(), set(), {default.key}]
    searchlens.resume(paused, base_url=a.url, pause_at=4)
    searchlens.resume(paused)
    assert keys_seen(servers) == [{a.key}, set(), {default.key}]


def test_the_apps_keys_and_the_environments_go_only_to_their_own_addresses(servers, monkeypatch):
    (a, b, default), keys = servers, Keyring()
    keys.add(a.url, a.key)
    assert [keys.key_for(each.url) for each in servers] == [a.key, None, default.key]
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("OPENAI_API_KEY_POLICY", "a role's")
    assert keys.key_for(b.url, "policy") is None


@pytest.mark.parametrize("models", ['"openai:small"', '["sim", "openai:small"]'])
def test_a_sweep_keeps_its_address_until_it_is_given_another(servers, tmp_path, models):
    a, b, default = servers

    def sweep(calls, **where):
        (file := tmp_path / "s.toml").write_text(
            f'tasks = "game24"\nmethods = "cot"\nmodels = {models}\nseeds = 4\n'
            f"[budget]\ncalls = {calls}"
        )
        searchlens.sweep(file, workers=1, **where)
        return [len(each.requests) for each in servers]

    each = 1 + ("sim" in models)
    sweep(0, base_url=a.url, api_key=a.key)
    assert sweep(each, api_key=a.key) == [1, 0, 0]
    assert sweep(2 * each, base_url=b.url, api_key=b.key) == [1, 1, 0]
    assert sweep(4 * each, api_key=b.key) == [1, 3, 0]
    assert not default.keys_seen


def test_a_scoreboard_keeps_its_address_until_it_is_given_another(servers, dead_url):
    a, _, default = servers
    a.reply = lambda prompt: "Answer: []"
    asked = {"methods": "sb-text", "tasks": "traffic", "model": "openai:small", "api_key": a.key}
    with suppress(searchlens.ModelFailure):
        searchlens.scoreboard(1, base_url=dead_url, retries=0, **asked)
    searchlens.scoreboard(1, base_url=a.url, **asked)
    searchlens.scoreboard(2, **asked)
    assert (len(a.requests), default.requests) == (2, [])


def test_a_servers_models_are_listed_or_the_cause_is_named(servers, server, dead_url):
    a = servers[0]
    assert models_at(a.url, a.key) == ["large", "small"]
    for address, key, said in [
        (a.url, "wrong-one", "refused the API key"),
        (a.url, None, "needs an API key"),
        (dead_url, None, "does not answer"),
        (server.url, None, "lists no models"),
    ]:
        with pytest.raises(searchlens.BadInput, match=said) as failure:
            models_at(address, key)
        assert "wrong-one" not in str(failure.value)
