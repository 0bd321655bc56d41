"""Measures the commands of one comparison."""

import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import programs
import relay
from stage import Stage

WARM_UP_ROUNDS = 2


@dataclass(frozen=True)
class Cost:
    """What one command needs."""

    milliseconds: float
    megabytes: float
    round_trips: int


def costs(stage: Stage, commands: Sequence[str], rounds: int) -> list[Cost]:
    """The cost of each command, in the order given."""
    medians = _median_seconds(stage, commands, rounds)
    return [
        Cost(seconds * 1000, _peak_megabytes(stage, command), _round_trips(stage, command))
        for command, seconds in zip(commands, medians, strict=True)
    ]


def _median_seconds(stage: Stage, commands: Sequence[str], rounds: int) -> list[float]:
    """Each round runs every command once, so noise hits all alike.

    The order is shuffled: else one toggle would always turn the light on, and one command would
    always find the caches as the heaviest left them.
    """
    samples: list[list[float]] = [[] for _ in commands]
    turns, chance = list(zip(commands, samples, strict=True)), random.Random(0)
    for _ in range(WARM_UP_ROUNDS + rounds):
        chance.shuffle(turns)
        for command, seconds in turns:
            seconds.append(stage.run(command))
    return [statistics.median(seconds[WARM_UP_ROUNDS:]) for seconds in samples]


def _peak_megabytes(stage: Stage, command: str) -> float:
    """Asks GNU time, as a child of ours would start with Python's peak for its own."""
    peaks = stage.home / "peaks"
    peaks.write_text("")
    stage.run(command, under=[str(programs.find("time")), "-f%M", "-ao", str(peaks)])
    return max(map(int, peaks.read_text().split())) * 1024 / 1e6


def _round_trips(stage: Stage, command: str) -> int:
    direct = stage.env

    def run(relayed: dict[str, str]) -> None:
        stage.env = relayed
        stage.run(command)

    try:
        return relay.round_trips(direct, run)
    finally:
        stage.env = direct
