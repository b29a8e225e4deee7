"""The names of the models that a server offers."""

import re

from engine.errors import BadInput
from engine.models.openai.client import OpenAIModel
from engine.record.spec import Limits
from searchlens.config.sharing import is_shared

SECONDS, MAX_NAMES, MAX_LENGTH = 8.0, 2000, 200


class _Listing(OpenAIModel):
    """A run's client, so that the address and the key are read as a run reads them."""

    def fetch(self) -> object:
        # Azure lists models for a whole resource, and not for one deployment.
        root = re.sub(r"(?<=/openai)/deployments/[^/]+$", "", self._address)
        with self._client as client:
            return client.get(f"{root}/models", cast_to=object)


def models_at(address: str, key: str | None) -> list[str]:
    """What the server says of a failure is left out, as it may repeat the key."""
    import openai

    server = "The server" if is_shared() else address
    if key and not (key.isascii() and key.isprintable()):
        raise BadInput(
            "The API key contains characters that an API key cannot have. Paste it again."
        )
    try:
        listing = _Listing("", address, key, Limits(timeout=SECONDS)).fetch()
    except (openai.AuthenticationError, openai.PermissionDeniedError):
        cause = "refused the API key" if key else "needs an API key"
        raise BadInput(f"{server} {cause}. Type its key, and list the models again.") from None
    except openai.APIConnectionError:
        raise BadInput(f"{server} does not answer. Start it, or correct the base URL.") from None
    except (openai.OpenAIError, ValueError):
        listing = None
    entries = listing.get("data") if isinstance(listing, dict) else listing
    names = {
        entry["id"]
        for entry in (entries[:MAX_NAMES] if isinstance(entries, list) else [])
        if isinstance(entry, dict) and isinstance(entry.get("id"), str)
        if 0 < len(entry["id"]) <= MAX_LENGTH
    }
    if not names:
        raise BadInput(f"{server} lists no models. Check the base URL, or type the model's name.")
    return sorted(names)
