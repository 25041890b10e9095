"""The lab's own routes: the canvas's scripts, and the socket that carries its gestures and frames."""

import asyncio
import gzip
import hashlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from knn_lab.ui.classes import sockets
from knn_lab.ui.conversation import Conversation
from knn_lab.ui.visits import visit_for

STATIC = Path(__file__).with_name("static")
WEB_FILES = [*sorted((STATIC.parents[1] / "web").iterdir()), *sorted(STATIC.iterdir())]  # the canvas's, then its host's
_PLOTLY = distribution("plotly")
_SCRIPTS = {path.name: path.read_bytes() for path in WEB_FILES if path.suffix == ".js"}
_STUDENT_STYLES = [path for path in WEB_FILES if path.suffix == ".css" and path.name != "page.css"]
_SCRIPTS["student.css"] = b"".join(map(Path.read_bytes, [*_STUDENT_STYLES, STATIC.parent / "site/static/site.css"]))
# The folder's name changes with any of its files, so a browser can keep them for good.
FOLDER = "knn-lab/" + hashlib.sha256(b"".join([*_SCRIPTS.values(), _PLOTLY.version.encode()])).hexdigest()[:12]


@cache
def _script(name: str, is_zipped: bool) -> bytes:
    content = _SCRIPTS.get(name) or Path(str(_PLOTLY.locate_file(f"plotly/package_data/{name}"))).read_bytes()
    return gzip.compress(content, 3) if is_zipped else content


def _serve_script(request: Request) -> Response:
    name, is_zipped = request.path_params["name"], "gzip" in request.headers.get("accept-encoding", "")
    if name not in (*_SCRIPTS, "plotly.min.js"):
        return Response(status_code=404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if is_zipped:
        headers["Content-Encoding"] = "gzip"
    return Response(
        _script(name, is_zipped), headers=headers, media_type="text/css" if name.endswith(".css") else "text/javascript"
    )


def _is_from_the_lab(socket: WebSocket) -> bool:
    """Another host's page may not open the socket, unless Streamlit's own settings name it. Proxies change ports."""
    origin = socket.headers.get("origin")
    if origin is None or origin in st.get_option("server.corsAllowedOrigins") or not st.get_option("server.enableCORS"):
        return True
    hosts = socket.headers.get("host"), socket.headers.get("x-forwarded-host"), st.get_option("browser.serverAddress")
    with suppress(ValueError):
        return urlsplit(origin).hostname in [urlsplit(f"//{host}").hostname for host in hosts if host]
    return False


def _guarded(talk: Callable[[WebSocket], Awaitable[None]]) -> Callable[[WebSocket], Awaitable[None]]:
    async def endpoint(socket: WebSocket) -> None:
        if not _is_from_the_lab(socket):
            await socket.close()
            return
        await socket.accept()
        with suppress(WebSocketDisconnect):
            try:
                await talk(socket)
            # Not one of its messages, nested too deeply to read, or (Starlette's KeyError) not text.
            except (msgspec.MsgspecError, RecursionError, KeyError):
                await socket.close(1003)

    return endpoint


async def _converse(socket: WebSocket) -> None:
    """The browser sends its token, is told the session's name, and then sends batches of gestures."""
    visit = visit_for((await socket.receive_text())[:64])
    conversation, loop = Conversation(visit, socket.send_text), asyncio.get_running_loop()
    visit.in_sidebar = None  # Streamlit's connection may have dropped too, and its session with it.
    redraw = visit.redraw = lambda: asyncio.run_coroutine_threadsafe(conversation.answer(), loop)
    try:
        await socket.send_json({"session": visit.channel.session})
        async for message in socket.iter_text():
            await conversation.answer(message)
    finally:
        conversation.close()
        if visit.redraw is redraw:
            visit.redraw = None


# They answer under any prefix, so server.baseUrlPath, a proxy's path and /index.html need no setting.
ROUTES = [
    WebSocketRoute("/{prefix:path}knn-lab/{version}/channel", _guarded(_converse)),
    WebSocketRoute("/{prefix:path}knn-lab/{version}/lead", _guarded(sockets.lead)),
    WebSocketRoute("/{prefix:path}knn-lab/{version}/follow", _guarded(sockets.follow)),
    Route("/{prefix:path}" + FOLDER + "/{name}", _serve_script),
]
