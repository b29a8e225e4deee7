"""Requests for two small APIs, each with solved examples of its own kind."""

import json
from random import Random
from typing import Any

CITIES = ["Lisbon", "Oslo", "Porto", "Turin", "Ghent", "Graz"]
DAYS = ["Monday", "Tuesday", "Friday", "Sunday"]


def write_request(rng: Random) -> str:
    kind = rng.choice([_train, _home])
    return json.dumps(kind(rng) | {"solved": [kind(rng)["expected"] for _ in range(3)]})


def _tool(name: str, about: str, *values: Any, after: tuple[str, ...] = ()) -> dict[str, Any]:
    return {"name": name, "about": about, "values": sorted(map(str, values)), "after": after}


def _train(rng: Random) -> dict[str, Any]:
    (origin, end), (day, other) = rng.sample(CITIES, 2), rng.sample(DAYS, 2)
    seat = rng.choice(["window", "aisle"])
    route = ("set_origin", "set_destination", "set_day")
    return {
        "request": f"I cannot travel on {other}, so book me a train to {end} from {origin} on "
        f"{day}, with a seat by the {seat}.",
        "tools": [
            _tool("set_origin", "where the trip starts", origin, end),
            _tool("set_destination", "where it ends", origin, end),
            _tool("set_day", "the day of travel", day, other),
            _tool("find_trains", "looks the trains up", after=route),
            _tool("choose_seat", "reserves a seat", "window", "aisle", after=("find_trains",)),
            _tool("add_bicycle", "reserves room for a bicycle", after=("find_trains",)),
        ],
        "expected": [
            *(f"{name}({value})" for name, value in zip(route, (origin, end, day), strict=True)),
            "find_trains()",
            f"choose_seat({seat})",
        ],
    }


def _home(rng: Random) -> dict[str, Any]:
    (city, old), rooms = rng.sample(CITIES, 2), rng.randint(2, 4)
    price, deal = rng.randrange(800, 2000, 100), "set_deal"
    return {
        "request": f"We are leaving {old}. Find flats to rent in {city}, with {rooms} rooms, for "
        f"at most {price} a month.",
        "tools": [
            _tool("set_city", "where to look", city, old),
            _tool(deal, "rent or buy", "rent", "buy"),
            _tool("set_rooms", "how many rooms", rooms, rooms + 1, after=(deal,)),
            _tool("set_min_price", "the lowest price", price, after=(deal,)),
            _tool("set_max_price", "the highest price", price, after=(deal,)),
        ],
        "expected": [
            f"set_city({city})",
            "set_deal(rent)",
            f"set_rooms({rooms})",
            f"set_max_price({price})",
        ],
    }
