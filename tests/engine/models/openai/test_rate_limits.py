"""Waiting out a server's rate limit. No test waits: the clock is a number."""

import threading
from types import SimpleNamespace

import pytest

from engine.core import caller
from engine.core.model import Question, Request
from engine.errors import ModelFailure
from engine.models.openai import traffic
from engine.models.openai.client import OpenAIModel
from engine.record.calls import Reply
from engine.record.spec import Limits
from tests.stand_in import error


def request(prompt="Is it?"):
    return Request(0, prompt, {"max_tokens": 9}, Question("verdict", None))


@pytest.fixture
def clock(monkeypatch):
    def wait(seconds):
        clock.now += max(seconds, 0)

    clock = SimpleNamespace(now=0.0, wait=wait)
    monkeypatch.setattr(traffic, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_a_limit_of_one_minute_that_names_no_wait_is_outlasted(server, clock):
    server.answer = lambda prompt, body: error(429, "Slow down") if clock.now <= 60 else "Yes"
    model = OpenAIModel("m", server.url, None, Limits())
    assert model.complete(request(), "key", clock.wait).text == "Yes"


def test_a_limit_that_never_lifts_ends_the_run(server, clock):
    server.answer = lambda prompt, body: error(429, "Slow down")
    with pytest.raises(ModelFailure, match="still limiting the rate after 3 retries"):
        OpenAIModel("m", server.url, None, Limits()).complete(request(), "key", clock.wait)


def test_a_call_keeps_its_place_while_others_get_through(server, clock):
    model = OpenAIModel("m", server.url, None, Limits(retries=1))
    refusals = [error(429, "Slow down")] * 6
    server.answer = lambda prompt, body: refusals.pop() if refusals and prompt == "last" else "Yes"

    def while_another_is_answered(seconds):
        model.complete(request(), "other", clock.wait)

    assert model.complete(request("last"), "key", while_another_is_answered).retries == 6


def test_of_many_waiting_calls_one_looks_for_a_pause_and_it_stops_them_all(monkeypatch):
    monkeypatch.setattr(caller, "WATCH_SECONDS", 600)
    together, looks = threading.Barrier(8), []

    def complete(request, key, wait):
        together.wait()
        wait(600)
        return Reply("never")

    def look(seconds):
        looks.append(seconds)
        # The other calls have this long to look too.
        threading.Event().wait(0.2)
        looks.append("paused")
        raise caller.Stopped("paused")

    model = SimpleNamespace(remote=True, complete=complete)
    asking = caller.Caller({}, [])
    asking.host = SimpleNamespace(
        limits=Limits(), model=lambda *_: model, wait=look, before_waiting=lambda _: None
    )
    with pytest.raises(caller.Stopped):
        asking.ask("openai:m", "policy", [request()] * 8)
    assert looks[:2] == [0, "paused"]
