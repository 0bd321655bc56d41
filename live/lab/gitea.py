"""Gitea from conda-forge, with repositories that show its quirks."""

import base64
import os
import pwd
import subprocess
from pathlib import Path
from typing import Any

from lab.recipe import Recipe, ask, only_with
from service import LIVE_DIR, LOOPBACK, Instance, conda_create, install_once, run

FOLDER = LIVE_DIR / "gitea/program"
BIN = FOLDER / "conda/bin"
PINS = ["gitea=1.25.5"]
USER, PASSWORD = "alex", "Live-test-1"
# Gitea does not run as root.
ACCOUNT = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
SCOPES = {
    "TOKEN": ["all"],
    "READ_TOKEN": ["read:repository", "read:issue", "read:user"],
    "NARROW_TOKEN": ["read:repository"],
}
SETTINGS = """\
RUN_USER = {account}
[server]
HTTP_ADDR = {host}
HTTP_PORT = {port}
; Not where it listens, as behind a proxy: a client must not follow the links that it sends.
ROOT_URL = http://{host}:{port}/elsewhere/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[repository]
DISABLE_MIGRATIONS = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


def _gitea(instance: Instance) -> list[str | Path]:
    """The start of a command line that runs Gitea on the instance's data."""
    path = f"{BIN}:{os.defpath}"
    variables = only_with({"PATH": path, "HOME": instance.folder, "USER": ACCOUNT.pw_name})
    ids = [f"--reuid={ACCOUNT.pw_uid}", f"--regid={ACCOUNT.pw_gid}", "--clear-groups"]
    as_account = ["setpriv", *ids] if os.geteuid() == 0 else []
    places = ("--work-path", instance.folder, "--config", instance.folder / "app.ini")
    return [*as_account, *variables, BIN / "gitea", *places]


def _launch(instance: Instance) -> None:
    settings = instance.folder / "app.ini"
    settings.write_text(SETTINGS.format(account=ACCOUNT.pw_name, host=LOOPBACK, port=instance.port))
    for path in (instance.folder, settings):
        os.chown(path, ACCOUNT.pw_uid, -1)
    instance.launch(*_gitea(instance), "web")


def _history() -> str:
    """65 commits on main and two branches, for `git fast-import`."""
    commits = [("main", f"Change {n}\n\nWhy change {n} was made.") for n in range(1, 66)]
    commits += [(branch, f"Work on {branch}") for branch in ("fix-tts", "old-idea")]
    stream = []
    for n, (branch, message) in enumerate(commits, 1):
        # Every tenth is by someone who has no account.
        who = f"Alex <{USER}@example.test>" if n % 10 else "Outsider <outsider@example.test>"
        stream += [f"commit refs/heads/{branch}", f"committer {who} {1767225600 + n * 3600} +0100"]
        stream += [f"data {len(message)}", message]
        stream += [] if branch == "main" else ["from refs/heads/main"]
        stream += [f"M 644 inline {n}.txt", "data 0", ""]
    return "\n".join(stream) + "\n"


def _push(instance: Instance, repository: str, token: str) -> None:
    bare = instance.folder / "seed.git"
    git = [*only_with({"PATH": f"{BIN}:{os.defpath}"}), "git", f"--git-dir={bare}"]
    run(*git, "init", "-q", "--bare", "--initial-branch=main")
    subprocess.run([*git, "fast-import", "--quiet"], input=_history().encode(), check=True)
    push = [*git, "-c", f"http.extraHeader=Authorization: token {token}", "push", "-q", "--all"]
    subprocess.run([*push, f"{instance.url}/{repository}.git"], check=True, capture_output=True)


def _seed(instance: Instance) -> dict[str, str]:
    account = ["--username", USER, "--password", PASSWORD, "--email", f"{USER}@example.test"]
    run(*_gitea(instance), "admin", "user", "create", *account, "--must-change-password=false")
    auth = {"Authorization": "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()}

    def api(method: str, path: str, **body: object) -> Any:
        return ask(method, f"{instance.url}/api/v1{path}", body or None, auth)

    tokens = {
        name: api("POST", f"/users/{USER}/tokens", name=name, scopes=scopes)["sha1"]
        for name, scopes in SCOPES.items()
    }
    auth["Authorization"] = f"token {tokens['TOKEN']}"
    api("POST", "/user/repos", name="homeai", description="The house", default_branch="main")
    for name in ("empty", "infra", "old-name", "attic"):
        api("POST", "/user/repos", name=name)
    api("POST", "/user/repos", name="diary", private=True)
    api("PATCH", f"/repos/{USER}/old-name", name="scratch")
    api("PATCH", f"/repos/{USER}/attic", archived=True)
    api("POST", "/orgs", username="homelab")
    api("POST", "/orgs/homelab/repos", name="infra")
    api("POST", f"/repos/{USER}/scratch/labels", name="bug", color="#ee0701")

    homeai = f"/repos/{USER}/homeai"
    _push(instance, f"{USER}/homeai", tokens["TOKEN"])
    instance.wait_until("the push was taken in", lambda: not api("GET", homeai)["empty"])
    bug = api("POST", f"{homeai}/labels", name="bug", color="#ee0701")["id"]
    for n in range(1, 61):
        labels = [] if n % 7 else [bug]
        api("POST", f"{homeai}/issues", title=f"Issue {n}", closed=n <= 5, labels=labels)
    for branch in ("fix-tts", "old-idea"):
        pull = api("POST", f"{homeai}/pulls", title=f"Merge {branch}", head=branch, base="main")
    api("PATCH", f"{homeai}/pulls/{pull['number']}", state="closed")
    return {"URL": instance.url, **tokens}


RECIPE = Recipe(
    service="gitea",
    default_port=13000,
    install=lambda: install_once(FOLDER, PINS, lambda: conda_create(BIN.parent, PINS)),
    launch=_launch,
    is_ready=lambda instance: ask("GET", f"{instance.url}/api/healthz"),
    seed=_seed,
)
