"""A stand-in server that takes one key, and lists its models."""

import json

from tests.stand_in import Handler, StandIn, error, play_game24


class KeyedServer(StandIn):
    def __init__(self, key, models=("large", "small")):
        super().__init__()
        self.RequestHandlerClass, self.key, self.models = ListingHandler, key, models
        self.listings = []
        self.reply = play_game24
        self.answer = lambda prompt, body: (
            self.reply(prompt)
            if self.requests[-1]["key"] == f"Bearer {key}"
            else error(401, "That is not our key")
        )

    @property
    def keys_seen(self):
        sent = [*self.listings, *(request["key"] for request in self.requests)]
        return {key.removeprefix("Bearer ") for key in sent} - {"none"}


class ListingHandler(Handler):
    def do_GET(self):
        self.server.listings.append(key := self.headers["Authorization"])
        allowed = key == f"Bearer {self.server.key}"
        listing = {"data": [{"id": name} for name in self.server.models]}
        data = json.dumps(listing if allowed else {"error": {"message": key}}).encode()
        self.send_response(200 if allowed else 401)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
