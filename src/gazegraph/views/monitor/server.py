"""Serves one page and its actions on loopback, to this user's own browser alone."""

import asyncio
import hmac
import json
import socket
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web

from gazegraph.errors import GazegraphError, InputError
from gazegraph.views.monitor.access import HOST, access_key
from gazegraph.views.monitor.requests import Actions, Picture, Request

STATIC = Path(__file__).parent / "static"
_LOCAL_NAMES = HOST, "localhost"
_MAX_REQUEST_BYTES = 2**16
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Server:
    """Runs on its own thread until `close`. ``POST /api/NAME`` calls the action of that name.

    `actions` gives them when a page asks. They run on worker threads, several at a time.
    Port 0 takes any free one.
    """

    def __init__(self, page: str, actions: Callable[[], Actions], port: int) -> None:
        self._page, self._actions, self._key = page, actions, access_key().encode()
        try:
            listener = socket.create_server((HOST, port))
        except OSError as error:
            raise InputError(
                f"the monitor cannot use port {port}: {error.strerror}; choose another port"
            ) from None
        self.port: int = listener.getsockname()[1]
        application = web.Application(middlewares=[_guard], client_max_size=_MAX_REQUEST_BYTES)
        application.router.add_get("/", self._index)
        application.router.add_post("/api/{action}", self._act)
        application.router.add_static("/static", STATIC)
        self._runner = web.AppRunner(application, access_log=None)
        self._loop = asyncio.new_event_loop()
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.SockSite(self._runner, listener).start())
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _index(self, _: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / self._page)

    async def _act(self, request: web.Request) -> web.StreamResponse:
        # A header, as cookies would go to every other server on this computer too.
        key = request.headers.get("X-Key", "").encode(errors="replace")
        if not hmac.compare_digest(key, self._key):
            return _refusal(401, "open the full address, which 'gazegraph monitor' prints")
        try:
            fields = json.loads(await request.read())
        except (ValueError, RecursionError):
            return _refusal(400, "the request must be a JSON object")
        return await asyncio.to_thread(self._answer, request.match_info["action"], fields)

    def _answer(self, name: str, fields: object) -> web.Response:
        if not (action := self._actions().get(name)):
            return _refusal(404, "this monitor has no such action; reload the page")
        try:
            answer = action(Request(fields))
        except (GazegraphError, OSError) as error:
            return _refusal(400, str(error))
        if not isinstance(answer, Picture):
            return web.json_response(answer)
        headers = {"X-Geometry": json.dumps(answer.geometry)}
        return web.Response(body=answer.jpeg(), content_type="image/jpeg", headers=headers)


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """The host's name shows DNS rebinding, and the origin a request made by another site."""
    host = request.headers.get("Host", "")
    own_origin = f"http://{host}"
    if (
        host.partition(":")[0] in _LOCAL_NAMES
        and request.headers.get("Origin", own_origin) == own_origin
    ):
        response = await handler(request)
    else:
        response = _refusal(403, "the monitor answers only its own page")
    response.headers.update(_HEADERS)
    return response


def _refusal(status: int, reason: str) -> web.Response:
    return web.json_response({"error": reason}, status=status)
