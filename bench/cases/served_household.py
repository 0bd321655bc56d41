"""The household's commands while the daemon runs."""

from dataclasses import replace

from cases import household

GROUP = replace(household.GROUP, is_served=True)
