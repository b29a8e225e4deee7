from contextlib import contextmanager

import pytest

from engine.sandbox import confinement, system


@pytest.fixture(autouse=True)
def no_consent(monkeypatch):
    monkeypatch.delenv("SEARCHLENS_UNCONFINED", raising=False)


@pytest.fixture
def confined():
    if not confinement():
        pytest.skip("this system cannot confine code")


@pytest.fixture
def no_sandbox(monkeypatch):
    """Inside this context, the system cannot confine code."""

    @contextmanager
    def context():
        with monkeypatch.context() as patch:
            patch.setattr(system, "_probe", lambda: "it has no sandbox")
            yield

    return context
