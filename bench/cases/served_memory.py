"""A search that the daemon serves, beside the same search in a process of its own."""

from dataclasses import replace

from case import Comparison, Peer
from cases import memory

SEARCH = "memory-ctl search 'where did Grandma leave her bike on day $NUMBER'"

GROUP = replace(
    memory.GROUP,
    is_served=True,
    comparisons=[Comparison(SEARCH, [Peer("direct", f"env HOMEAI_DIRECT=1 $HOME/{SEARCH}", 0.5)])],
)
