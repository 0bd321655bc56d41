"""Measures the commands of one comparison."""

import random
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import certificates
import programs
import relay
from case import Comparison
from stage import Stage

WARM_UP_ROUNDS = 2

T = TypeVar("T")


@dataclass(frozen=True)
class Method:
    """How commands are timed."""

    rounds: int
    delay: float = 0
    """Seconds that are added to each round trip."""
    uses_tls: bool = False


@dataclass(frozen=True)
class Cost:
    """What one command needs."""

    milliseconds: float
    megabytes: float
    round_trips: int


@dataclass(frozen=True)
class _Trial:
    command: str
    before: str = ""

    def run(self, stage: Stage, under: Sequence[str] = ()) -> float:
        stage.run(self.before)
        return stage.run(self.command, under=under)


def costs(stage: Stage, comparison: Comparison, method: Method) -> list[Cost]:
    """The cost of our command, and then of each peer."""
    peers = (_Trial(peer.command) for peer in comparison.peers)
    trials = [_Trial(comparison.command, comparison.before), *peers]
    timing = partial(_with_env, stage, partial(_median_seconds, stage, trials, method.rounds))
    if method.delay or method.uses_tls:
        identity = certificates.make(stage.home) if method.uses_tls else None
        medians = relay.delayed(stage.env, method.delay, timing, identity)
    else:
        medians = timing(stage.env)
    return [
        Cost(seconds * 1000, _peak_megabytes(stage, trial), _round_trips(stage, trial))
        for trial, seconds in zip(trials, medians, strict=True)
    ]


def _with_env(stage: Stage, work: Callable[[], T], env: dict[str, str]) -> T:
    usual, stage.env = stage.env, env
    try:
        return work()
    finally:
        stage.env = usual


def _median_seconds(stage: Stage, trials: Sequence[_Trial], rounds: int) -> list[float]:
    """Each round runs every command once, so noise hits all alike.

    The order is shuffled: else one toggle would always turn the light on, and one command would
    always find the caches as the heaviest left them.
    """
    samples: list[list[float]] = [[] for _ in trials]
    turns, chance = list(zip(trials, samples, strict=True)), random.Random(0)
    for _ in range(WARM_UP_ROUNDS + rounds):
        chance.shuffle(turns)
        for trial, seconds in turns:
            seconds.append(trial.run(stage))
    return [statistics.median(seconds[WARM_UP_ROUNDS:]) for seconds in samples]


def _peak_megabytes(stage: Stage, trial: _Trial) -> float:
    """Asks GNU time, as a child of ours would start with Python's peak for its own."""
    peaks = stage.home / "peaks"
    peaks.write_text("")
    trial.run(stage, under=[str(programs.find("time")), "-f%M", "-ao", str(peaks)])
    return max(map(int, peaks.read_text().split())) * 1024 / 1e6


def _round_trips(stage: Stage, trial: _Trial) -> int:
    def relayed(command: str) -> relay.Step:
        return partial(_with_env, stage, partial(stage.run, command))

    return relay.round_trips(stage.env, relayed(trial.before), relayed(trial.command))
