"""A game in Python. Start `npx firstlight serve examples/http/game.json`, then: python3 client.py [URL] [TICKS]"""

import json
import os
import sys
import time
from typing import Any, Optional
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

Json = dict[str, Any]

URL: str = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:4180"
TICKS: int = int(sys.argv[2]) if len(sys.argv) > 2 else 600
CAST: dict[int, tuple[str, str]] = {
    1: ("Inés", "Inés grows more fruit than she can eat, and likes nothing better than taking some to a neighbour."),
    2: ("Big Tam", "Big Tam is a porter with a huge appetite. He adores plums, and has never been known to share one."),
}
START: Json = {"1": {"at": "orchard", "basket": []}, "2": {"at": "market", "basket": []}}
PLACES: list[str] = ["orchard", "market"]
FRUITS: list[str] = ["plum", "pear"]
FULL_BASKET: int = 3


def call(path: str, body: Optional[Json] = None) -> Json:
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.getenv('FIRSTLIGHT_TOKEN', '')}"}
    request = Request(URL + path, body and json.dumps(body).encode(), headers)
    while True:
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=10) as response:
                return json.load(response)
        except HTTPError as error:
            if error.code != 503:
                sys.exit(json.load(error)["error"])
            time.sleep(1)  # The store is behind. The same call is safe to send again.


def character(me: int, state: Json, tick: int) -> Json:
    name, persona = CAST[me]
    at, basket = state[str(me)]["at"], state[str(me)]["basket"]
    others = {other: state[str(other)]["at"] for other in CAST if other != me}
    whereabouts = {**others, **{fruit: "orchard" for fruit in FRUITS}}
    view = {
        "sees": [{"id": other} for other, place in others.items() if place == at],
        "facts": {
            "place": f"the {at}",
            "weather": "rain" if tick // 300 % 2 else "sun",
            "basket": ", ".join(basket) or "empty",
        },
        "sets": {"places": [place for place in PLACES if place != at], "trees": FRUITS, "basket": sorted(set(basket))},
        "reach": {"pick": {"fruit": FRUITS if at == "orchard" else []}},
        # With these, "gives Big Tam a plum" is one option wherever he is, and its steps begin with the walk.
        "routes": [{"to": to, "via": [place]} for to, place in whereabouts.items() if place != at],
        "withdrawn": ["pick"] if len(basket) >= FULL_BASKET else [],
    }
    return {"id": me, "name": name, "persona": persona, "view": view}


def act(me: int, step: Json, state: Json) -> list[Json]:
    """Does any step but a wait, and returns the memories of it."""
    name, own, verb = CAST[me][0], state[str(me)], step["verb"]
    place, fruit, who = (step["args"].get(key) for key in ("place", "fruit", "who"))
    if verb == "go":
        own["at"], text = place, f"walked to the {place}"
    elif verb == "pick":
        own["basket"].append(fruit)
        text = f"picked a {fruit}"
    else:
        own["basket"].remove(fruit)
        text = f"gave {CAST[who][0]} a {fruit}" if who else f"ate a {fruit}"
    print(name, text)
    did = {"character": me, "kind": "did", "text": text, "weight": 3}
    if not who:
        return [did]
    state[str(who)]["basket"].append(fruit)
    seen = {"character": who, "kind": "saw", "text": f"{name} {text}", "weight": 7, "about": [me]}
    return [{**did, "about": [who]}, seen]


def play() -> None:
    reply = call("/api/game")
    state = reply["state"] or START
    sent: list[Json] = []
    for tick in range(reply["tick"] + 1, reply["tick"] + TICKS + 1):
        due = [order for order in reply["orders"] if order["elapsed"] == 0 and order["step"]["verb"] != "wait"]
        memories = [memory for order in due for memory in act(order["character"], order["step"], state)]
        now = [character(me, state, tick) for me in CAST]
        body = {"tick": tick, "characters": [one for one in now if one not in sent], "memories": memories}
        if due:
            body.update(state=state, active=[order["character"] for order in due])
        reply, sent = call("/api/game/boundary", body), now
        time.sleep(0.1)
    print(f"tick {reply['tick']}: {json.dumps(state)}")


if __name__ == "__main__":
    play()
