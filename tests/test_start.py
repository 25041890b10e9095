"""What happens as the server starts: the address that is printed and opened, and that no other host is asked."""

import socket
import sys
from urllib.request import urlopen

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser import Server

# Prints what Streamlit would do outside this process, in place of doing it.
RECORDER = """
import requests
import webbrowser
from streamlit import net_util

requests.get = lambda url, **_: print("Asked", url, flush=True)
webbrowser.open = lambda url: print("Opened", url, flush=True)
net_util.get_internal_ip = lambda: None
"""
STREAMLIT = [sys.executable, "-c", f"{RECORDER}from streamlit.web.cli import main; main()", "run", "app.py"]
KNN_LAB = [sys.executable, "-c", f"{RECORDER}from knn_lab.ui.command import main; main()"]


def wait_until_it_answers(url):
    urlopen(f"{url}_stcore/health", timeout=60).close()


def test_the_public_address_is_never_looked_up():
    """Streamlit would look it up to print it, and to vet a connection from an unknown origin."""
    with Server([*STREAMLIT, "--server.address", "0.0.0.0"]) as server:
        wait_until_it_answers(server.url)
        with socket.create_connection(("127.0.0.1", server.port)) as line, pytest.raises(InvalidStatus):
            connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", sock=line, origin="http://elsewhere.example")
    assert "Asked" not in server.output
    assert f"URL: {server.url[:-1]}" in server.output
    assert "Opened" not in server.output


@pytest.mark.parametrize("command", [STREAMLIT, KNN_LAB, [*KNN_LAB, "--classroom", "--address", "127.0.0.1"]])
def test_the_browser_opens_at_the_printed_address(command):
    with Server(command, options=["--server.baseUrlPath", "knn", "--server.headless", "false"]) as server:
        wait_until_it_answers(f"{server.url}knn/")
    assert f"URL: {server.url}knn\n" in server.output
    assert f"Opened {server.url}knn\n" in server.output
    assert (f"anyone on this network can open {server.url}knn\n" in server.output) == ("--classroom" in command)
