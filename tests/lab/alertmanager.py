"""A real Alertmanager on the shipped routing example, whose receivers all post to one webhook."""

import json
import shutil
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import yaml

from tests.lab.exporter import answers, http_get
from tests.lab.processes import ROOT, Process, free_port
from tests.lab.prometheus import UNPACKED, tool


class Notification(NamedTuple):
    receiver: str
    title: str
    text: str
    at: float


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if page := body.get("payload"):
            title, text = page["summary"], page["custom_details"]["firing"]
        else:
            [ticket] = body.get("attachments", [{"title": "[RESOLVED]", "text": ""}])
            title, text = ticket["title"], ticket["text"]
        self.server.received.append(Notification(self.path[1:], title, text, time.time()))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *_):
        pass


class Alertmanager:
    def __init__(self, folder, edit=str, *, owners=True, unreachable=(), program=None):
        """`edit` changes the example's text, to shorten its durations.

        `owners` turns on the routes that the example offers for the owner payments. The receivers
        in `unreachable` are left without their secrets.
        """
        self._webhook = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.received = self._webhook.received = []
        threading.Thread(target=self._webhook.serve_forever, args=(0.01,), daemon=True).start()
        shutil.copytree(ROOT / "alerts/alertmanager", folder)
        file = folder / "alertmanager.yml"
        text = file.read_text().replace("/etc/alertmanager/secrets", str(folder / "secrets"))
        config = yaml.safe_load(edit(text.replace("# routes:", "routes:") if owners else text))
        secrets = {}
        for receiver in config["receivers"]:
            hook = f"http://127.0.0.1:{self._webhook.server_port}/{receiver['name']}"
            for pager in receiver.get("pagerduty_configs", []):
                pager["url"] = hook
                secrets[pager["routing_key_file"]] = receiver["name"], "key"
            for tickets in receiver.get("slack_configs", []):
                secrets[tickets["api_url_file"]] = receiver["name"], hook
        (folder / "secrets").mkdir()
        for path, (name, secret) in secrets.items():
            if name not in unreachable:
                Path(path).write_text(secret)
        file.write_text(yaml.safe_dump(config))
        self.address = f"127.0.0.1:{free_port()}"
        self._api = f"http://{self.address}/api/v2/alerts"
        program = program or tool("alertmanager")
        command = [program, f"--config.file={file}", f"--storage.path={folder}"]
        command += [f"--web.listen-address={self.address}", "--cluster.listen-address="]
        self.process = Process(command, folder / "log", cwd=UNPACKED if UNPACKED.exists() else None)
        self.process.wait_until(lambda: answers(f"http://{self.address}/-/ready"), "Alertmanager")

    def post(self, alerts):
        body, headers = json.dumps(alerts).encode(), {"Content-Type": "application/json"}
        urllib.request.urlopen(urllib.request.Request(self._api, body, headers)).close()

    def alerts(self):
        return json.loads(http_get(self._api))

    def kill(self):
        self.process.kill()
        self._webhook.shutdown()
        self._webhook.server_close()
