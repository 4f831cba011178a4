"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from harness import wait_until

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
KEY_CODES = {"Tab": 9, "Enter": 13, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    def __init__(self, profile: Path) -> None:
        flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
        flags += ["disable-component-update", "disable-sync", f"user-data-dir={profile}", "remote-debugging-pipe"]
        flags += ["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        # It takes commands on descriptor 3, and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", str(CHROMIUM), *(f"--{x}" for x in flags)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.session: dict[str, str] = {}
        self.errors: list[Any] = []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        self.send("Runtime.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        self.session = {}
        self.send("Browser.close")
        self.process.communicate(timeout=60)

    def send(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": parameters} | self.session).encode() + b"\0"
        )
        while True:
            while b"\0" not in self.unread:
                piece = self.process.stdout.read(65536)
                assert piece, "the browser has gone"
                self.unread += piece
            text, _, self.unread = self.unread.partition(b"\0")
            message = json.loads(text)
            if message.get("method") == "Runtime.exceptionThrown":
                self.errors.append(message["params"])
            if "id" in message:
                return message.get("result", {})

    def value(self, expression: str) -> Any:
        return self.send("Runtime.evaluate", expression=expression, returnByValue=True).get("result", {}).get("value")

    def texts(self, selector: str) -> Any:
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.textContent)")

    def load(self, method: str, **parameters: Any) -> None:
        self.value("window.isOld = true")
        self.send(method, **parameters)
        wait_until(lambda: self.value("!window.isOld && document.readyState === 'complete'"))

    def open(self, address: str, width: int = 1280) -> None:
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.load("Page.navigate", url="about:blank")
        self.load("Page.navigate", url=address)

    def press(self, key: str) -> None:
        text = {"text": "\r"} if key == "Enter" else {}
        self.send("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=KEY_CODES[key], **text)
        self.send("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=KEY_CODES[key])

    def tab_to(self, condition: str) -> int:
        """Presses Tab until the condition holds of `it`, the focused element. Returns how often."""
        for presses in range(1, 200):
            self.press("Tab")
            if self.value(f"(it => {condition})(document.activeElement)"):
                return presses
        raise AssertionError(f"the keyboard does not reach {condition}")
