"""What a file in cases/ declares. Each sets `GROUP` to a `Group`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from stage import Stage


@dataclass(frozen=True)
class Peer:
    """Another way to do the job, and the share of its time that we aim to stay within."""

    name: str
    command: str
    goal: float | None = None


@dataclass(frozen=True)
class Comparison:
    """One of our commands beside its peers. `Stage.expand` says how a command is written."""

    command: str
    peers: Sequence[Peer] = ()
    before: str = ""
    """Runs before each run of our command, untimed, to give it something to do."""


@dataclass(frozen=True)
class Place:
    """Servers to run against. `serve` starts them and yields the variables that lead to them."""

    name: str
    serve: Callable[[], AbstractContextManager[Mapping[str, str]]]
    megabytes: int | None = None
    """The goal for our peak memory."""


NO_SERVER = Place("no server", lambda: nullcontext({}))


@dataclass(frozen=True)
class Group:
    """Comparisons that share a scratch home. `set_up` prepares that home, once in each place."""

    comparisons: Sequence[Comparison]
    places: Sequence[Place] = (NO_SERVER,)
    set_up: Callable[[Stage], None] | None = None
    is_served: bool = False
    """Whether a daemon runs."""
