"""Firefox over WebDriver BiDi, with the little of Playwright's `Page` that the calculator's tests need.

Playwright's own client for that protocol needs a command that Firefox ESR lacks.
"""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from websockets.sync.client import connect


@contextmanager
def firefox():
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("Firefox is not installed")
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        Path(profile, "user.js").write_text('user_pref("network.dns.disabled", true);')
        command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as own:
            try:
                address = next(found[0] for line in own.stderr if (found := re.search(r"ws://\S+", line)))
                with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                    yield Firefox(socket)
            finally:
                own.terminate()


class Firefox:
    """One tab, which is also the page. It keeps that page's `faults` and what it `asked` for."""

    def __init__(self, socket):
        self.socket, self.faults, self.asked = socket, [], []
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        events = ["log.entryAdded", "network.beforeRequestSent"]
        self.send("session.subscribe", events=events, contexts=[self.tab])
        self.send(
            "emulation.setNetworkConditions", networkConditions={"type": "offline"}, contexts=[self.tab]
        )

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(timeout=120)))["type"] == "event":
            event = reply["params"]
            if reply["method"] == "log.entryAdded":
                self.faults.append(event["text"])
            elif not event["request"]["url"].startswith(("data:", self.url)):
                self.asked.append(event["request"]["url"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url, viewport):
        self.url, self.faults, self.asked = url, [], [url]
        self.send("browsingContext.setViewport", context=self.tab, viewport=viewport)
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")
        return self

    def evaluate(self, script, argument=None):
        """An expression's value or, if that is a function, its result for the argument."""
        found = self.send(
            "script.callFunction",
            functionDeclaration=f"(json) => {{ const it = ({script});"
            ' return typeof it === "function" ? it(JSON.parse(json)) : it; }',
            arguments=[{"type": "string", "value": json.dumps(argument)}],
            target={"context": self.tab},
            awaitPromise=True,
        )
        if found["type"] == "exception":
            raise RuntimeError(found["exceptionDetails"]["text"])
        return _plain(found["result"])

    def type(self, selector, text):
        self.evaluate("(selector) => document.querySelector(selector).focus()", selector)
        keys = [{"type": way, "value": key} for key in text for way in ("keyDown", "keyUp")]
        self.send(
            "input.performActions", context=self.tab, actions=[{"type": "key", "id": "", "actions": keys}]
        )


def _plain(remote):
    kind, value = remote["type"], remote.get("value")
    if kind == "object":
        return {key: _plain(each) for key, each in value}
    return [*map(_plain, value)] if kind == "array" else float(value) if kind == "number" else value
