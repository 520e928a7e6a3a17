import json
import os
import re
import signal
import sys

import psutil
import pytest

from tests.lab.exporter import http_get
from tests.lab.processes import ROOT, Process


@pytest.mark.heavy
@pytest.mark.timeout(450)
def test_the_demo_raises_its_alerts_and_ctrl_c_leaves_nothing(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    demo = Process(
        [sys.executable, "-m", "tests.demo"],
        tmp_path / "demo.log",
        cwd=ROOT,
        env={**os.environ, "TMPDIR": str(scratch)},
        start_new_session=True,
    )
    try:
        demo.wait_until(lambda: "FIRING ActiveMQTempStoreFull" in demo.output(), "a page", 240)
        promised = set(re.findall(r"min  (ActiveMQ\w+)", demo.output()))
        urls = re.findall(r"http://\S+", demo.output())
        demo.wait_until(lambda: all(name in http_get(urls[1]) for name in promised), "alerts", 150)
        pages = [http_get(url) for url in urls]
        children = psutil.Process(demo.pid).children(recursive=True)
    finally:
        os.killpg(demo.pid, signal.SIGINT)
        status = demo.child.wait(60)

    under_way = json.loads(pages[1])["data"]["alerts"]
    assert len(promised) == 4
    assert promised <= {alert["labels"]["alertname"] for alert in under_way}
    assert "orders" not in {alert["labels"].get("destination") for alert in under_way}
    texts = " ".join(alert["annotations"]["description"] for alert in under_way)
    assert re.search(
        r"invoices on shop: redelivering [\d.]+ a second, completing none, 1 waiting", texts
    )
    assert status == 0
    assert len(children) == 5
    assert not [child for child in children if child.is_running()]
    assert not list(scratch.iterdir())
