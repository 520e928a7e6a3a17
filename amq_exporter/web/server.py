"""Runs the server until it is told to stop, and reloads it on SIGHUP."""

import asyncio
import os
import signal
from collections.abc import Callable
from pathlib import Path

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from amq_exporter import __version__
from amq_exporter.file_threads import NO_ANSWER, read_in_thread
from amq_exporter.logs import configure_logs
from amq_exporter.metrics.own import OwnMetrics
from amq_exporter.scrape.fleet import Fleet
from amq_exporter.settings import Settings, SettingsError
from amq_exporter.web.gate import Gate
from amq_exporter.web.listener import Listener, track
from amq_exporter.web.memory import keep_freeing_memory
from amq_exporter.web.routes import Routes

log = structlog.get_logger()

# Running requests get this long at a stop. A scrape that is cut off is simply repeated.
_SHUTDOWN_SECONDS = 1.0
# Seconds before a reload counts as hung. Validating a large fleet's file takes a few.
_RELOAD_HUNG_SECONDS = 10.0


@web.middleware
async def _log_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    """aiohttp's own log is off, because it quotes requests."""
    try:
        return await handler(request)
    except (web.HTTPException, ConnectionError):
        raise
    except Exception as error:
        log.error("request failed", path=request.path, error=type(error).__name__)
        log.debug("unexpected error", exc_info=error)
        raise


class Server:
    def __init__(self, settings: Settings, load: Callable[[], Settings]) -> None:
        self._web = settings.web
        self._load = load
        self._settings_current = True
        self._gate = Gate(settings.web.config_file, self._publish_reload)
        self._tls = self._gate.listening_context()
        self._listener = Listener(self._tls, self._gate.follow)
        self._fleet = Fleet(settings)
        self._own = OwnMetrics(
            lambda: {name: target.source.traffic for name, target in self._fleet.targets.items()}
        )

    async def run(self) -> None:
        stop, reload = asyncio.Event(), asyncio.Event()
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGTERM, stop.set)
        loop.add_signal_handler(signal.SIGINT, stop.set)
        loop.add_signal_handler(signal.SIGHUP, reload.set)

        app = web.Application(middlewares=[track, _log_errors, self._gate.guard])
        app.on_response_prepare.append(self._gate.finish_headers)
        app.add_routes(Routes(self._fleet, self._own, self._gate.identifies_clients).table())
        runner = web.AppRunner(app, shutdown_timeout=_SHUTDOWN_SECONDS)
        await runner.setup()
        reloading = asyncio.create_task(self._reload_when(reload))
        try:
            await self._listen(runner)
            keep_freeing_memory(len(self._fleet.targets))
            await stop.wait()
            log.info("stopping")
        finally:
            reloading.cancel()
            self._listener.stop()
            await runner.cleanup()
            await self._fleet.close()

    async def _listen(self, runner: web.AppRunner) -> None:
        address = self._web.listen_address
        assert runner.server
        try:
            await self._listener.start(address.host or None, address.port, runner.server)
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise SettingsError(
                f"--web.listen-address: cannot listen on {address}: {cause}"
            ) from None
        log.info(
            "listening",
            address=str(address),
            tls=str(bool(self._tls)).lower(),
            brokers=len(self._fleet.targets),
            version=__version__,
        )

    def _publish_reload(self) -> None:
        self._own.reloaded(self._settings_current and self._gate.current)

    async def _reload_when(self, asked: asyncio.Event) -> None:
        while await asked.wait():
            asked.clear()
            try:
                await self._reload()
            except Exception as error:
                log.debug("unexpected error", exc_info=error)
                self._refuse_reload(f"unexpected {type(error).__name__}")

    def _refuse_reload(self, detail: str) -> None:
        self._settings_current = False
        self._publish_reload()
        log.error("reload refused; keeping the old configuration", detail=detail)

    async def _reload(self) -> None:
        reading = read_in_thread(Path(), self, self._load)
        if await reading.hangs(_RELOAD_HUNG_SECONDS):
            self._refuse_reload(f"the configuration or a file that it names: {NO_ANSWER}")
        try:
            settings = await reading.result_however_late()
        except SettingsError as error:
            # First, or a good web configuration would count as a successful reload.
            self._refuse_reload(str(error))
            await self._gate.follow(force=True)
            return
        await self._gate.follow(force=True)
        configure_logs(settings.log.level, settings.log.format)
        if settings.web != self._web:
            log.warning("changes under web take a restart")
        self._fleet.reconfigure(settings)
        self._settings_current = True
        self._publish_reload()
        log.info("configuration reloaded", brokers=len(self._fleet.targets))
