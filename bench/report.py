"""Costs as a Markdown table: a row for our command, then one for each of its peers."""

from collections.abc import Iterator, Sequence

from case import Comparison, Place
from measure import Cost

COLUMNS = ("Command", "Median ms", "Our share (goal)", "Peak MB (goal)", "Round trips")


def heading(group: str, place: Place) -> str:
    """The title and head of a table."""
    rule = ["---"] + ["---:"] * (len(COLUMNS) - 1)
    return f"\n### {group}: {place.name}\n\n{_row(COLUMNS)}\n{_row(rule)}"


def rows(comparison: Comparison, place: Place, costs: Sequence[Cost]) -> Iterator[str]:
    """The rows of a comparison. `costs` has ours first."""
    ours, *theirs = costs
    title = "; ".join(comparison.command.splitlines()).replace("|", r"\|")
    yield _cost_row(f"**`{title}`**", ours, "", place.megabytes)
    for peer, cost in zip(comparison.peers, theirs, strict=True):
        share = _beside(ours.milliseconds / cost.milliseconds, peer.goal, digits=2)
        yield _cost_row(peer.name, cost, share, None)


def _cost_row(title: str, cost: Cost, share: str, megabytes: int | None) -> str:
    memory = _beside(cost.megabytes, megabytes, digits=1)
    return _row([title, f"{cost.milliseconds:.2f}", share, memory, str(cost.round_trips)])


def _beside(value: float, goal: float | None, *, digits: int) -> str:
    shown = f"{value:.{digits}f}"
    if goal is None:
        return shown
    return f"{shown} ({goal:.3g}{', missed' if value > goal else ''})"


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
