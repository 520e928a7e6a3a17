"""Loads a Watch's compressed time into a real Prometheus, and asks it what Grafana would."""

import json
import subprocess
import time

from tests.dashboards.boards import QUERIES, interpolate, variable_source, variables
from tests.lab.prometheus import Prometheus, tool
from tests.lab.watch import INTERVAL, Watch


class Recording(Watch):
    def samples(self):
        """Each series' value by step: what was scraped, and what the shipped rules made of it."""
        steps = self._steps
        offsets = [f" offset {back * INTERVAL}s" if back else "" for back in range(steps)]
        answers = self.query(*(f'{{__name__=~"activemq:.*|ALERTS"}}{o}' for o in offsets[::-1]))
        series = dict(self._series)
        for step, answer in enumerate(answers):
            for labels, value in answer:
                name = labels.pop("__name__")
                pairs = ",".join(f"{key}={json.dumps(text)}" for key, text in labels.items())
                series.setdefault(f"{name}{{{pairs}}}", {})[step] = value
        return series


class History:
    def __init__(self, folder, samples):
        last = max(max(points) for points in samples.values())
        self.end = int(time.time()) // INTERVAL * INTERVAL
        self.start = self.end - last * INTERVAL
        file = folder / "history.txt"
        lines = (
            f"{series} {value} {self.start + step * INTERVAL}\n"
            for series, points in samples.items()
            for step, value in points.items()
        )
        file.write_text("".join(lines) + "# EOF\n")
        folder = folder / "history"
        backfill = [tool("promtool"), "tsdb", "create-blocks-from", "openmetrics"]
        subprocess.run([*backfill, file, folder / "data"], check=True, stdout=subprocess.DEVNULL)
        # Backfilled series have no end marker, so a short look-back ends them.
        self.prometheus = Prometheus(folder, {}, f"--query.lookback-delta={INTERVAL - 1}s")

    def kill(self):
        self.prometheus.kill()

    def run(self, name, **chosen):
        """The series that the query `board/panel/refId` returns for the chosen variables."""
        query = QUERIES[name]
        expression = interpolate(query.expression, query.board, **chosen)
        if query.instant:
            return self.prometheus.query(expression, time=self.end)
        span = {"start": self.start, "end": self.end, "step": INTERVAL}
        return self.prometheus.api("query_range", query=expression, **span)["result"]

    def latest(self, name, label, **chosen):
        """The last value of each series, by one label that must tell them apart."""
        series = self.run(name, **chosen)
        values = {
            one["metric"].get(label): float((one.get("value") or one["values"][-1])[1])
            for one in series
        }
        assert len(values) == len(series), series
        return values

    def value(self, name, **chosen):
        (value,) = self.latest(name, "instance", **chosen).values()
        return value

    def options(self, board, variable, **chosen):
        selector, label = variable_source(variables(board)[variable])
        match = {"match[]": interpolate(selector, board, **chosen)}
        return self.prometheus.api(f"label/{label}/values", **match)
