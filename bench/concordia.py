"""Concordia's minimal agent on Ollama, with its stock components and prompts. bench/concordia.ts drives it.

Reads one situation a line as JSON, and writes {"choice", "ms"} for each. `choice` is null if Concordia gave up.
The model's name is the one argument, and the server is in OLLAMA_HOST.
"""

import json
import sys
import time
from importlib.metadata import version
from typing import TypedDict

import numpy as np
from concordia.associative_memory.basic_associative_memory import AssociativeMemoryBank
from concordia.contrib.language_models.ollama.ollama_model import OllamaLanguageModel
from concordia.language_model.language_model import InvalidResponseError, LanguageModel
from concordia.prefabs.entity import minimal
from concordia.typing import entity


class Situation(TypedDict):
    name: str
    observations: list[str]
    options: list[str]


def choose(model: LanguageModel, situation: Situation) -> dict[str, str | float | None]:
    # The minimal agent reads its newest observations and never searches them, so it needs no real embedder.
    memory = AssociativeMemoryBank(sentence_embedder=lambda _text: np.ones(1))
    agent = minimal.Entity(params={"name": situation["name"]}).build(model, memory)
    for observation in situation["observations"]:
        agent.observe(observation)
    action = entity.choice_action_spec(call_to_action=entity.DEFAULT_CALL_TO_ACTION, options=situation["options"])

    started = time.perf_counter()
    try:
        choice = agent.act(action)
    # Concordia raises TypeError or KeyError when the JSON that the model wrote holds no string for its choice.
    except (InvalidResponseError, TypeError, KeyError):
        choice = None
    return {"choice": choice, "ms": 1000 * (time.perf_counter() - started)}


def main() -> None:
    model = OllamaLanguageModel(sys.argv[1])
    print(json.dumps({"version": version("gdm-concordia")}), flush=True)
    for line in sys.stdin:
        print(json.dumps(choose(model, json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
