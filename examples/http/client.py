"""Start `npx firstlight serve examples/http/game.json`. Then run `python3 client.py [URL] [TICKS]`, and type to Inés."""
import http.client, json, os, sys, threading, time, urllib.parse

HOST = urllib.parse.urlsplit(sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:4180").netloc
TICKS = int(sys.argv[2]) if len(sys.argv) > 2 else 600
HEADERS = {"Content-Type": "application/json", "Authorization": f"Bearer {os.getenv('FIRSTLIGHT_TOKEN', '')}"}
INES = {"id": 1, "name": "Inés", "persona": "Inés keeps an orchard, and grows more fruit than she can eat."}
TAM = {"id": 2, "name": "Tam", "busy": "played by a person"}

def call(path, body=None):
    server = http.client.HTTPConnection(HOST, timeout=10)
    server.request("POST" if body else "GET", path, body and json.dumps(body), HEADERS)
    response = server.getresponse()
    if response.status == 503:  # The store is behind. The same call is safe to send again.
        time.sleep(1)
        return call(path, body)
    return json.load(response) if response.status == 200 else sys.exit(json.load(response)["error"])

typed = []
threading.Thread(target=typed.extend, args=[open(0)], daemon=True).start()
reply = call("/api/game")
basket = reply["state"] or {"plum": 0, "pear": 0}
for tick in range(reply["tick"] + 1, reply["tick"] + TICKS + 1):
    memories = []
    for order in reply["orders"]:
        if order["elapsed"] == 0 and (fruit := order["step"]["args"].get("fruit")):
            deed, change = ("picked", 1) if order["step"]["verb"] == "pick" else ("gave Tam", -1)
            basket[fruit] += change
            memories.append({"character": 1, "kind": "did", "text": f"Inés {deed} a {fruit}", "weight": 3})
            print(memories[-1]["text"])
    sets = {"trees": list(basket), "basket": [fruit for fruit in basket if basket[fruit]]}
    view = {"sees": [{"id": 2}], "facts": {f"{fruit}s in the basket": basket[fruit] for fruit in basket}, "sets": sets}
    words = "".join(filter(str.isprintable, typed.pop(0))).strip()[:200] if typed else ""
    said = [{"speaker": 2, "hearer": 1, "words": words}] if words else []
    body = {"tick": tick, "characters": [INES | {"view": view}, TAM], "memories": memories, "said": said}
    reply = call("/api/game/boundary", body | {"state": basket})
    for line in reply["spoken"] + reply["unanswered"]:  # !r keeps a model's words from driving the terminal.
        print(f"Inés is silent: {line['why']!r}" if "why" in line else f"Inés: {line['words']!r}")
    time.sleep(0.1)
print(f"tick {reply['tick']}: her basket holds {basket}")
