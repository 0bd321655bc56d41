"""memory-ctl among 10,000 memories, or $MEMORIES, beside the start of curl."""

import json
import os
import random
from contextlib import nullcontext

from case import Comparison, Group, Peer, Place
from stage import Stage

PARTS = [
    ["User", "Grandma", "The neighbour", "The cleaner", "The eldest", "A cousin", "The lodger"],
    ["keeps", "bought", "repaired", "lent out", "is looking for", "cleaned", "painted"],
    ["the old", "the blue", "the spare", "a heavy", "a broken", "the wooden", "a borrowed"],
    ["bicycle", "kettle", "guitar", "ladder", "tent", "camera", "toolbox", "suitcase", "lamp"],
    ["in the garage", "in the loft", "in the kitchen", "at the office", "behind the shed"],
    ["on Monday", "last spring", "before the holidays", "after work", "every weekend"],
]


def set_up(stage: Stage) -> None:
    """Fetches the models unless HOMEAI_MODEL_DIR holds them, and imports made-up memories."""
    pick = random.Random(1).choice
    lines = stage.home / "memories.jsonl"
    with lines.open("w") as file:
        for number in range(int(stage.env["MEMORIES"])):
            text = " ".join(map(pick, PARTS))
            print(json.dumps({"content": f"{text}, note {number}"}), file=file)
    stage.run(f"memory-ctl model install\nmemory-ctl import {lines}")


def within(times: float, command: str) -> Comparison:
    return Comparison(command, [Peer("curl --version", "curl --version", times)])


def among(count: int) -> Group:
    """The goals grow in step with the store. Past 48 rounds, some adds are cheaper repeats."""
    scale = count / 10_000
    variables = {"MEMORIES": str(count)}
    return Group(
        places=[Place(f"{count:,} memories", lambda: nullcontext(variables), megabytes=200)],
        set_up=set_up,
        comparisons=[
            within(15 * scale, "memory-ctl search 'where did Grandma leave her bike'"),
            within(7.5 * scale, "memory-ctl add general 'Parcel $NUMBER is in locker $NUMBER'"),
            within(1, "memory-ctl list --type personal"),
            within(1, "character-ctl active"),
        ],
    )


GROUP = among(int(os.environ.get("MEMORIES", "10000")))
