"""The owner, keys and workflows of the test n8n. live/README.md says what each is for."""

import itertools
import uuid
from dataclasses import dataclass, field
from typing import Any

from lab.recipe import ask
from service import Instance, LiveError

Node = dict[str, Any]
OWNER = {
    "email": "owner@example.test",
    "password": "Live-test-1",
    "firstName": "Test",
    "lastName": "Owner",
}
SECRET_HEADER = {"name": "X-Hook-Secret", "value": "open-sesame"}


@dataclass(frozen=True)
class Workflow:
    """Nodes in a row."""

    name: str
    nodes: list[Node]
    published: bool = True
    settings: dict[str, object] = field(default_factory=dict)
    # What it is edited into after it was published.
    draft: list[Node] | None = None

    def document(self, nodes: list[Node]) -> dict[str, object]:
        """As the public API takes it."""
        links = {}
        for source, target in itertools.pairwise(nodes):
            # A webhook has an output for each of its methods.
            outputs = 2 if source["parameters"].get("multipleMethods") else 1
            link = {"node": target["name"], "type": "main", "index": 0}
            links[source["name"]] = {"main": [[link]] * outputs}
        return {
            "name": self.name,
            "nodes": nodes,
            "connections": links,
            "settings": {"executionOrder": "v1", **self.settings},
        }


def _node(name: str, kind: str, version: float, **parameters: object) -> Node:
    return {
        "id": str(uuid.uuid4()),
        "name": name,
        "type": f"n8n-nodes-base.{kind}",
        "typeVersion": version,
        "position": [0, 0],
        "parameters": parameters,
    }


def _hook(path: str, **parameters: object) -> Node:
    node = _node("Webhook", "webhook", 2.1, **{"path": path, "options": {}, **parameters})
    return node | {"webhookId": str(uuid.uuid4())}


def _post(path: str, **parameters: object) -> Node:
    return _hook(path, httpMethod="POST", **parameters)


def _workflows(credential: object) -> list[Workflow]:
    echo = "={{ { body: $json.body ?? null, query: $json.query ?? null } }}"
    done = _node("Echo", "set", 3.4, mode="raw", jsonOutput=echo, options={})
    fail = _node("Copy files", "stopAndError", 1, errorMessage="disk is full")
    pause = _node("Pause", "wait", 1.1, amount=4, unit="seconds")
    leap_day = {"interval": [{"field": "cronExpression", "expression": "0 3 29 2 *"}]}
    schedule = _node("Schedule", "scheduleTrigger", 1.2, rule=leap_day)
    manual = _node("Manual", "manualTrigger", 1)
    guarded = _post("guarded", authentication="headerAuth")
    guarded["credentials"] = {"httpHeaderAuth": credential}
    mcp: dict[str, object] = {"availableInMCP": True}
    unsaved: dict[str, object] = {"saveDataSuccessExecution": "none"}
    return [
        Workflow("Nightly Backup", [_post("nightly-backup"), done]),
        Workflow("Old Backup", [_post("old-backup"), done], published=False),
        Workflow("Status Report", [_hook("status-report", responseMode="lastNode"), done]),
        Workflow("Sales Report", [_post("sales-report"), done], settings=mcp),
        Workflow("Always Fails", [_post("always-fails"), fail]),
        Workflow("Fails Aloud", [_post("fails-aloud", responseMode="lastNode"), fail]),
        Workflow("Slow Job", [_post("slow-job"), pause, done]),
        Workflow("Slow Answer", [_post("slow-answer", responseMode="lastNode"), pause, done]),
        Workflow("Guarded Hook", [guarded, done]),
        Workflow("No Bots", [_post("no-bots", options={"ignoreBots": True}), done]),
        Workflow("Pathless", [_hook("", multipleMethods=True), done]),
        Workflow("Per Room", [_post("rooms/:room"), done]),
        Workflow("Unsaved", [_post("unsaved"), done], settings=unsaved),
        Workflow("Edited", [_post("published-path"), done], draft=[_post("draft-path"), done]),
        Workflow("Scheduled Cleanup", [schedule, done], settings=mcp),
        Workflow("Manual Only", [manual, done], published=False, settings=mcp),
    ]


def seed(instance: Instance) -> dict[str, str]:
    """Keys come from the editor's own API, under the owner's cookie; the rest is public API."""
    editor, api = f"{instance.url}/rest", f"{instance.url}/api/v1"
    ask("POST", f"{editor}/owner/setup", OWNER)

    def new_key(label: str, scopes: list[str]) -> str:
        wish = {"label": label, "scopes": scopes, "expiresAt": None}
        return str(ask("POST", f"{editor}/api-keys", wish)["data"]["rawApiKey"])

    key = new_key("all", ask("GET", f"{editor}/api-keys/scopes")["data"])
    auth = {"X-N8N-API-KEY": key}
    secret = {"name": "Hook secret", "type": "httpHeaderAuth", "data": SECRET_HEADER}
    made = ask("POST", f"{api}/credentials", secret, auth)
    for workflow in _workflows({"id": made["id"], "name": made["name"]}):
        made = ask("POST", f"{api}/workflows", workflow.document(workflow.nodes), auth)
        if workflow.published:
            ask("POST", f"{api}/workflows/{made['id']}/publish", {}, auth)
        if workflow.draft:
            # The public API would publish the change.
            ask("PATCH", f"{editor}/workflows/{made['id']}", workflow.document(workflow.draft))
    instance.wait_until("webhooks were registered", lambda: _knows(instance, "published-path"))
    ask("PATCH", f"{editor}/mcp/settings", {"mcpAccessEnabled": True})
    return {
        "URL": instance.url,
        "KEY": key,
        "NARROW_KEY": new_key("narrow", ["workflow:list", "workflow:read"]),
        "MCP_TOKEN": ask("POST", f"{editor}/mcp/api-key/rotate", {})["data"]["apiKey"],
    }


def _knows(instance: Instance, path: str) -> bool:
    """A wrong method runs nothing, and its refusal tells whether the path is known."""
    try:
        ask("DELETE", f"{instance.url}/webhook/{path}")
    except LiveError as refusal:
        return "Did you mean" in str(refusal)
    return False
