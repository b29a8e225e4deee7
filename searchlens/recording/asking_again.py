"""Sends one of a recorded program's requests again, without the program."""

import asyncio
import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from msgspec.structs import replace

from engine.core.params import params_for, with_params
from engine.errors import BadInput, ModelFailure
from engine.record.calls import Call
from engine.text import clipped
from searchlens.config.keys import ApiKey
from searchlens.dialects import Dialogue
from searchlens.recording.branching import check_params, exchange_of, model_name
from searchlens.recording.launch import NO_KEY, SERVERS, keys_for_rerun, upstreams
from searchlens.recording.matching import dialogue_of
from searchlens.recording.proxy import Asked
from searchlens.recording.upstream import Answer, Upstream
from searchlens.running.connection import PerRole
from searchlens.tracing.secrets import Secrets
from storage.database import Database
from storage.programs import Program
from storage.runs import RunInfo

TIMEOUT = 600


def ask_again(
    database: Database,
    run: RunInfo,
    program: Program,
    call: Call,
    times: int,
    prompt: str | None,
    model: str | None,
    params: Mapping[str, Any] | None,
    base_url: PerRole,
    api_key: ApiKey,
) -> list[Dialogue]:
    """One for each reply. A failure after some replies keeps those."""
    exchange, dialect = exchange_of(database, run, call)
    if not dialect.is_text:
        raise BadInput("This call asked for embeddings. Choose one that asked for text.")
    check_params(params or {})
    request = json.loads(exchange.sent or exchange.request)
    request = dialect.with_prompt(request, prompt) if prompt and prompt != call.prompt else request
    request = {k: v for k, v in request.items() if k not in ("n", "stream", "stream_options")}
    request |= params_for("", with_params({}, params).get("request_params", ""))
    request |= {"model": name} if (name := model_name(model)) else {}
    exchange.sent = json.dumps(request).encode()

    base_urls, secrets = upstreams(base_url, run.base_urls), Secrets()
    is_anthropic = exchange.path.startswith(SERVERS["anthropic"].path)
    variable = SERVERS["anthropic" if is_anthropic else "default"].key_variable
    secrets.add(key := keys_for_rerun(program.launch, base_urls, api_key).get(variable, NO_KEY))
    headers = {"Content-Type": "application/json"}
    headers |= {"anthropic-version": "2023-06-01"} if is_anthropic else {}
    if key != NO_KEY:
        headers |= {"x-api-key": key} if is_anthropic else {"Authorization": f"Bearer {key}"}
    asked = Asked("POST", exchange.path, headers, exchange.sent)
    with ThreadPoolExecutor(1) as pool:
        answers = pool.submit(asyncio.run, _ask(base_urls, asked, times)).result()

    read = (
        dialogue_of(
            replace(exchange, status=a.status, media_type=a.media_type, response=bytes(a.body))
        )
        for a in answers
    )
    if not (dialogues := [dialogue for dialogue in read if dialogue]):
        said = clipped(secrets.scrub(answers[0].body.decode(errors="replace")), 300)
        raise ModelFailure(
            f"The server sent no reply (HTTP status {answers[0].status}): {said} Check its "
            f"address, the model's name and {variable}."
        )
    for dialogue in dialogues:
        dialogue.rewrite(secrets.scrub)
    return dialogues


async def _ask(base_urls: Mapping[str, str], asked: Asked, times: int) -> list[Answer]:
    upstream = Upstream(base_urls)
    try:
        async with asyncio.timeout(TIMEOUT):
            return await asyncio.gather(*(upstream.ask(asked) for _ in range(times)))
    except TimeoutError:
        raise ModelFailure("The server sent no reply in ten minutes. Try again later.") from None
    finally:
        await upstream.close()
