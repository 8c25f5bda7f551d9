"""An installed Firefox, driven by WebDriver BiDi, since Playwright needs a patched one.

`Tab` has the few methods of Playwright's page that the tests for both browsers use.
"""

import itertools
import json
import re
import subprocess
from contextlib import contextmanager

PREFERENCES = {
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "browser.download.viewableInternally.enabledTypes": "",
    "ui.prefersReducedMotion": 1,
    "network.dns.disabled": True,  # Firefox would call its makers as it starts.
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers, self.complaints = socket, itertools.count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.here = {"context": self.send("browsingContext.create", type="tab")["context"]}
        size = {"width": 1100, "height": 760}
        self.send("browsingContext.setViewport", viewport=size, **self.here)

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(timeout=60))).get("id") != number:
            self.complaints.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", url=url, wait="complete", **self.here)

    def reload(self):
        self.send("browsingContext.reload", wait="complete", **self.here)

    def go_back(self):
        self.send("browsingContext.traverseHistory", delta=-1, **self.here)

    def evaluate(self, expression):
        text = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        outcome = self.send("script.evaluate", expression=text, target=self.here, awaitPromise=True)
        assert outcome["type"] == "success", outcome
        return json.loads(outcome["result"]["value"])

    def click(self, selector):
        found = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{found}.scrollIntoView({{ block: 'nearest' }})")
        box = self.evaluate(f"{found}.getBoundingClientRect()")
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        presses = [{"type": f"pointer{way}", "button": 0} for way in ("Down", "Up")]
        self._perform("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def type(self, selector, text):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")
        keys = text.replace("\n", "\ue006")
        self._perform(
            "key", [{"type": f"key{w}", "value": k} for k in keys for w in ("Down", "Up")]
        )

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", actions=[source], **self.here)


@contextmanager
def open_tab(program, profile, downloads):
    from websockets.sync.client import connect

    preferences = PREFERENCES | {"browser.download.dir": str(downloads)}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [
        program,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port=0",
    ]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as run:
        try:
            found = (re.search(r"ws://127\.0\.0\.1:\d+", line) for line in run.stderr)
            address = next(filter(None, found))[0]
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Tab(socket)
        finally:
            run.terminate()
