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
CAST: dict[int, tuple[str, str]] = {1: ("Inés", "Generous, gives fruit away."), 2: ("Big Tam", "Greedy, loves plums.")}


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


def character(me: int, baskets: dict[str, list[str]], tick: int) -> Json:
    name, persona = CAST[me]
    view = {
        "sees": [{"id": other} for other in CAST if other != me],
        "facts": {"weather": "rain" if tick // 300 % 2 else "sun"},
        "sets": {"stall": ["plum", "green apple"], "basket": sorted(set(baskets[str(me)]))},
    }
    return {"id": me, "name": name, "persona": persona, "view": view}


def act(me: int, step: Json, baskets: dict[str, list[str]]) -> Json:
    """Does a pick or a give, and returns the memory of it."""
    fruit, who = step["args"]["fruit"], step["args"].get("who")
    if who:
        baskets[str(me)].remove(fruit)
    baskets[str(who or me)].append(fruit)
    text = f"gave {CAST[who][0]} a {fruit}" if who else f"picked a {fruit}"
    print(CAST[me][0], text)
    return {"character": me, "kind": "did", "text": text, "weight": 4, "about": [who] if who else []}


def play() -> None:
    reply = call("/api/game")
    baskets = reply["state"] or {str(me): [] for me in CAST}
    sent: list[Json] = []
    for tick in range(reply["tick"] + 1, reply["tick"] + TICKS + 1):
        due = [order for order in reply["orders"] if order["elapsed"] == 0 and order["step"]["verb"] != "wait"]
        memories = [act(order["character"], order["step"], baskets) for order in due]
        now = [character(me, baskets, tick) for me in CAST]
        body = {"tick": tick, "characters": [one for one in now if one not in sent], "memories": memories}
        if memories:
            body.update(state=baskets, active=[memory["character"] for memory in memories])
        reply, sent = call("/api/game/boundary", body), now
        time.sleep(0.1)
    print(f"tick {reply['tick']}: {json.dumps(baskets)}")


if __name__ == "__main__":
    play()
