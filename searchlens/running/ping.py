"""One tiny request to a model, made as a run would make it, so that it fails as a run would."""

import time

from engine.core.model import Question, Request
from engine.record.spec import Limits
from engine.runner.specs import load_task
from searchlens.config.keys import ApiKey
from searchlens.running.connection import connect
from searchlens.running.create import make_spec, new_run

REQUEST = Request(None, "Reply with OK.", {"max_tokens": 16}, Question("ping", None))
# A local server may have to load the model first.
PATIENCE = Limits(timeout=60, retries=0)


def ping(name: str, address: str, api_key: ApiKey) -> float:
    """The seconds that the reply took. Nothing is stored."""
    spec = make_spec("game24", None, "cot", f"openai:{name}", 0, {})
    run = new_run(spec, "", PATIENCE, {"default": address})
    model = connect(spec.models["default"], "default", run, load_task(spec), api_key)
    return model.complete(REQUEST, "", lambda seconds: time.sleep(max(seconds, 0))).seconds
