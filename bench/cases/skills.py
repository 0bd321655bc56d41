"""skill-ctl among 100 skills, beside the start of curl."""

from case import Comparison, Group, Peer
from stage import Stage

PAGE = """---
name: {name}
description: "Look after part {number} of the house. Use when: the user asks about that part."
metadata:
  openclaw:
    requires:
      bins:
        - curl
        - tool-{number}
---

"""


def set_up(stage: Stage) -> None:
    """Writes skills with 4 kB of instructions, two requirements and a script each."""
    stage.env["PATH"] = "/usr/local/bin:/usr/bin:/bin"
    for number in range(100):
        folder = stage.home / ".openclaw/skills" / f"skill-{number}"
        (folder / "scripts").mkdir(parents=True)
        page = PAGE.format(name=folder.name, number=number) + "Do as the user says.\n" * 200
        (folder / "SKILL.md").write_text(page)
        (folder / "scripts/run.sh").write_text("#!/bin/sh\necho done\n")


GROUP = Group(
    set_up=set_up,
    comparisons=[Comparison("skill-ctl list", [Peer("curl --version", "curl --version", 1)])],
)
