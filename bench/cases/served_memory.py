"""A search that the daemon serves, beside the same search in a process of its own."""

from dataclasses import replace

from case import Comparison, Peer
from cases import memory

QUERIES = (
    # The daemon has compared the best memories for this one before.
    "where did Grandma leave her bike on day $NUMBER",
    # This one leads to partly other memories each time.
    "what is note $NUMBER$NUMBER about",
)


def beside_direct(query: str) -> Comparison:
    """One search both ways."""
    search = f"memory-ctl search '{query}'"
    return Comparison(search, [Peer("direct", f"env HOMEAI_DIRECT=1 $HOME/{search}", 0.5)])


GROUP = replace(memory.GROUP, is_served=True, comparisons=list(map(beside_direct, QUERIES)))
