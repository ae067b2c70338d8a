"""Driving a report in a headless browser, which posts what it shows to a loopback server."""

import json
import os
import queue
import shutil
import signal
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

BROWSERS = "chromium", "firefox-esr"
QUIET = "--disable-background-networking", "--disable-component-update", "--no-first-run"
# Firefox calls home at its first start, unless all but loopback goes to our server as its proxy.
PREFERENCES = {"network.proxy.type": 1, "network.dns.disablePrefetch": True}
PREFERENCES |= {f"network.proxy.{kind}": "127.0.0.1" for kind in ("http", "ssl")}

# It holds the page in a frame, so that the page runs as it was written, under its own policy.
DRIVER = """<!doctype html><iframe src="page" width="%d" height="%d"></iframe><script>
const frame = document.querySelector("iframe");
const loaded = () => new Promise((resolve) => (frame.onload = resolve));
const TEXTS = ["title", "effort", "step", "summary", "background", "rule", "play", "totals",
  "grounds", "value"];
async function drive() {
  await loaded();
  const seen = [];
  for (const key of %s) {
    let page = frame.contentDocument;
    if (key === "reload") await (frame.contentWindow.location.reload(), loaded());
    else if (key === "scroll") page.getElementById("rule").scrollIntoView(false);
    else if (key.startsWith("#")) page.querySelector(key).click();
    else page.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    page = frame.contentDocument;
    const part = (id) => page.getElementById(id);
    const cells = (row) => [...row.children].map((cell) => cell.textContent);
    const rows = (id) => [...part(id).children].map(cells);
    seen.push({
      ...Object.fromEntries(TEXTS.map((id) => [id, part(id).textContent])),
      ...Object.fromEntries(["problems", "options", "says"].map((id) => [id, rows(id)])),
      pieces: [...page.querySelectorAll("#pieces use")].map((each) => each.getAttribute("href")),
      tested: part("tested")?.children.length,
      cells: [...page.querySelectorAll("#tested rect")].map((cell) => [cell.x, cell.y]
        .map((place) => Math.floor(place.baseVal.value / (cell.width.baseVal.value + 2)))),
      routes: [...page.querySelectorAll("#board g[class]")].map((each) => each.classList[0]),
      clipped: part("list").scrollWidth > part("list").clientWidth,
      images: [...page.images].length,
      shown: part("stage").querySelector("img")?.src ?? part("stage").textContent,
      stage: key === "scroll" ? part("stage").getBoundingClientRect() : null,
    });
  }
  return seen;
}
drive().catch(String).then((seen) => fetch("seen", { method: "POST", body: JSON.stringify(seen) }));
</script>"""


def press(browser, page, *keys, size=(1300, 800)):
    """Return what `page` shows after each key, click on a selector, "reload" or "scroll"."""
    if (program := shutil.which(browser)) is None:
        pytest.skip(f"{browser} is not installed")
    answers = queue.Queue()
    served = {"/": (DRIVER % (*size, json.dumps(keys))).encode(), "/page": page.read_bytes()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(served.get(self.path, b""))

        def do_POST(self):
            if self.path == "/seen":
                answers.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

        def log_message(self, *_):
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
    ):
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        command = [program, "--headless", *options(browser, profile, server.server_port)]
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, start_new_session=True, **silent)
        try:
            seen = answers.get(timeout=120)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            server.shutdown()
    assert isinstance(seen, list), seen
    return seen


def options(browser, profile, port):
    address = f"http://127.0.0.1:{port}/"
    if browser == "chromium":
        sandbox = ["--no-sandbox"] * (os.geteuid() == 0)
        return [*QUIET, *sandbox, f"--user-data-dir={profile}", address]
    settings = PREFERENCES | {f"network.proxy.{kind}_port": port for kind in ("http", "ssl")}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in settings.items())
    Path(profile, "user.js").write_text("\n".join(lines))
    return ["--no-remote", "--profile", profile, address]
