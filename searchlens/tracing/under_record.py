"""A trace in a program that `searchlens record` runs: its steps join that run."""

import json
import warnings
from collections.abc import Callable
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from engine.errors import BadInput, SearchLensError
from searchlens.importing.subject import Subject

VARIABLE = "SEARCHLENS_RECORDING"
PATH, ROLE_HEADER = "trace", "SearchLens-Role"


class UnderRecord:
    def __init__(self, address: str, subject: Subject, lower_is_better: bool) -> None:
        self._address, self._opener = address, build_opener(ProxyHandler({}))
        about = {"task": subject.task and subject.task.name, "input": subject.input}
        self.id: str = self.declare("open", lower_is_better=lower_is_better, **about)

    def declare(self, kind: str, **given: Any) -> Any:
        body = json.dumps({"kind": kind} | given).encode()
        try:
            with self._opener.open(f"{self._address}/{PATH}", body) as response:
                return json.load(response)
        except HTTPError as refusal:
            raise BadInput(json.load(refusal)["error"]["message"]) from None
        except OSError:
            raise SearchLensError("The recording has ended. Record the program again.") from None

    def wrap(self, client: Any, role: str, current: Callable[[], int | None]) -> Any:
        """The proxy records its calls anyway, and needs only their role."""
        if not str(client.base_url).startswith(self._address):
            said = "This client has a base URL of its own, so its calls are not recorded."
            warnings.warn(f"{said} Give that URL to `record --base-url` instead.", stacklevel=3)
            return client
        return client.copy(default_headers={ROLE_HEADER: json.dumps(role)})
