"""What a branch changes in the requests that go to the server: the model, and parameters."""

import json
import math

from engine.core.params import params_for
from engine.record.spec import ChangeModels, Spec
from searchlens.dialects import dialect_of
from searchlens.recording.matching import fields_in


def changed(spec: Spec, path: str, body: bytes) -> bytes | None:
    """None if the request goes as it is."""
    dialect = dialect_of(path.partition("?")[0])
    if not (spec.interventions and dialect and dialect.is_text and (fields := fields_in(body))):
        return None
    changes = params_for("", spec.settings_at(math.inf).get("request_params", ""))
    if any(isinstance(edit, ChangeModels) for edit in spec.interventions):
        changes["model"] = spec.models_at(math.inf)["default"]
    return None if fields | changes == fields else json.dumps(fields | changes).encode()
