"""The lab's own routes on a real server: who may connect, what a bad message does, and life behind nginx."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from knn_lab.ui.routes import FOLDER
from tests.browser import PATIENCE, ROOT, Server, example

SECONDS = PATIENCE / 1000
MEGABYTE = 10**6


@pytest.fixture(scope="module")
def strict():
    """A server that takes messages of up to 1 MB."""
    with Server(options=["--server.maxMessageSize", "1"]) as running:
        yield running


def open_socket(server, origin=None, **headers):
    address = f"ws://127.0.0.1:{server.port}/{FOLDER}/channel"
    return connect(address, origin=origin, additional_headers=headers, proxy=None, max_size=None)


def greet(link):
    """Returns the session's name."""
    link.send(secrets.token_hex(16))
    return json.loads(link.recv(SECONDS))["session"]


def batch(session, *gestures, **more):
    return json.dumps({"session": session, "seen": 0, "screen": {}, "gestures": list(enumerate(gestures, 1))} | more)


def points_after_a_click(link, session, **more):
    link.send(batch(session, {"type": "add", "at": [1, 1], "reach": [0.1, 0.1]}, **more))
    return json.loads(link.recv(SECONDS))["parts"]["state"]["points"]


def test_the_pages_own_origin_is_accepted(strict):
    with open_socket(strict, strict.url.rstrip("/")) as link:
        assert points_after_a_click(link, greet(link)) == 201


@pytest.mark.parametrize("origin", ["https://other.example", "http://127.0.0.1.example", "null", "http://[", ""])
def test_a_foreign_origin_is_refused(strict, origin):
    with pytest.raises(InvalidStatus, match="403"), open_socket(strict, origin):
        pass
    assert "Traceback" not in strict.output


def test_a_proxy_can_name_the_pages_host(strict):
    with open_socket(strict, "https://lab.example", **{"X-Forwarded-Host": "lab.example:8443"}) as link:
        assert points_after_a_click(link, greet(link)) == 201


def test_a_message_within_the_limit_is_answered(strict):
    with open_socket(strict) as link:
        assert points_after_a_click(link, greet(link), held=["x" * (MEGABYTE - 1000)]) == 201


BAD_MESSAGES = {  # each with the code that closes the socket
    "oversized": (batch("", held=["x" * MEGABYTE]), 1009),
    "not JSON": ("{junk", 1003),
    "empty": ("", 1003),
    "not a batch": ("[1, 2]", 1003),
    "a screen of no size": (batch("", screen={"width": 0}), 1003),
    "nested deeply": (batch("", "deep").replace('"deep"', "[" * 100_000 + "]" * 100_000), 1003),
    "binary": (b"\x00\xff", 1003),
}


def closing_code(link, message):
    with pytest.raises(ConnectionClosed) as closed:
        link.send(message)
        link.recv(SECONDS)
    return closed.value.rcvd and closed.value.rcvd.code


@pytest.mark.parametrize("kind", BAD_MESSAGES)
def test_a_bad_message_closes_that_socket_only(strict, kind):
    message, code = BAD_MESSAGES[kind]
    with open_socket(strict) as bystander, open_socket(strict) as link:
        session = greet(bystander)
        greet(link)
        assert closing_code(link, message) == code
        assert points_after_a_click(bystander, session) == 201
    assert "Traceback" not in strict.output


def test_a_binary_token_closes_the_socket(strict):
    with open_socket(strict) as link:
        assert closing_code(link, b"token") == 1003
    assert "Traceback" not in strict.output


def fetch(server, name):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=SECONDS)
    connection.request("GET", f"/{FOLDER}/{name}")
    with connection.getresponse() as response:
        return response.status, response.getheader("Cache-Control", ""), response.read()


def test_a_script_is_served_to_be_kept(strict):
    status, caching, content = fetch(strict, "main.js")
    assert (status, content) == (200, (ROOT / "knn_lab/web/main.js").read_bytes())
    assert "immutable" in caching


@pytest.mark.parametrize("name", ["missing.js", "routes.py", "widgetbundle.js"])  # The last lies beside plotly.min.js.
def test_an_unknown_script_is_not_found(strict, name):
    assert fetch(strict, name)[0] == 404


LOCATION = re.search(r"location .*?}", example("publishing.md", "nginx"), re.DOTALL)[0]
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path body;
  proxy_temp_path proxy;
  fastcgi_temp_path fastcgi;
  scgi_temp_path scgi;
  uwsgi_temp_path uwsgi;
  server {{
    listen 127.0.0.1:{port};
    {location}
  }}
}}
"""


@contextmanager
def nginx(folder, upstream):
    """Gives the lab's address behind it."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx was not found. Install it to run this test.")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    location = LOCATION.replace("http://127.0.0.1:8501/", upstream)
    (folder / "nginx.conf").write_text(NGINX.format(port=port, location=location), encoding="utf-8")
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (folder / "nginx.pid").exists():  # It is written once nginx listens.
                assert process.poll() is None, "nginx did not start."
                time.sleep(0.01)
            yield f"http://lab.localhost:{port}/course/knn/"  # Loopback, under a name that the server does not know.
        finally:
            process.terminate()


@pytest.mark.parametrize("base", ["", "course/knn"], ids=["nginx strips the path", "Streamlit knows the path"])
def test_the_page_works_behind_nginx(visit, tmp_path, base):
    with Server(options=["--server.baseUrlPath", base]) as behind:
        with nginx(tmp_path, behind.url.rstrip("/") if base else behind.url) as address:
            asked = []

            def watch(page):
                page.on("request", lambda request: asked.append(request.url))
                page.on("websocket", lambda link: asked.append(link.url.replace("ws:", "http:")))

            lab = visit(url=address, before=watch)
            lab.click(4, 4)
            assert (pytest.approx(4, abs=0.03),) * 2 in lab.settle(201).points
            assert len(lab.pick("Data", "Iris").points) == 150
            assert f"{address}{FOLDER}/channel" in asked
            assert not [url for url in asked if url.startswith(behind.url)]
        assert "Traceback" not in behind.output
