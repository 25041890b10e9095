"""The `knn-lab` command, and the address that it gives a class."""

import re
import socket
import sys
from ipaddress import IPv4Address
from types import SimpleNamespace

import psutil
import pytest
import segno
from playwright.sync_api import expect

from knn_lab.ui import command, invitation, network, terminal
from tests.browser import COMMAND, Server

# Adapters, each as its name, address and hardware address.
LOOPBACK = "lo", "127.0.0.1", "00:00:00:00:00:00"
DOCKER = "docker0", "172.17.0.1", "02:42:ac:11:00:01"
VIRTUALBOX = "Ethernet 2", "192.168.56.1", "0A-00-27-00-00-0C"
VMWARE = "Ethernet 3", "192.168.80.1", "00-50-56-C0-00-08"
VPN = "Campus VPN", "10.8.0.2", None
UNPLUGGED = "unplugged", "192.168.0.9", "3c:22:fb:00:00:01"
NO_LEASE = "eth1", "169.254.3.4", "3c:22:fb:00:00:02"


def wifi(address):
    return "Wi-Fi", address, "3C-22-FB-00-00-03"


@pytest.fixture
def plug_in(monkeypatch):
    """Gives this computer other adapters, and no way to send anything."""

    def replace_adapters(*adapters):
        entries, states = {}, {}
        for name, address, hardware in adapters:
            states[name] = SimpleNamespace(isup=name != "unplugged")
            entries[name] = [SimpleNamespace(family=socket.AF_INET, address=address)]
            if hardware:
                entries[name].append(SimpleNamespace(family=psutil.AF_LINK, address=hardware))
        monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
        monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
        monkeypatch.setattr(socket, "socket", None)

    return replace_adapters


@pytest.mark.parametrize("address", ["192.168.1.20", "10.4.0.7", "100.64.12.3", "130.0.0.7"])
@pytest.mark.parametrize("other", [DOCKER, VIRTUALBOX, VMWARE, VPN, UNPLUGGED, NO_LEASE], ids=lambda other: other[0])
def test_the_guess_is_the_real_adapters_address(plug_in, address, other):
    plug_in(LOOPBACK, other, wifi(address))
    assert str(network.classroom_address(None)) == address


def test_a_given_address_overrules_the_guess(plug_in):
    plug_in(LOOPBACK, VPN, wifi("192.168.1.20"))
    assert str(network.classroom_address(IPv4Address("10.8.0.2"))) == "10.8.0.2"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--classroom", "on no network"),
        ("--classroom --address 10.0.0.5", "10.0.0.5 is not an address of this computer, which has 127.0.0.1"),
        ("--classroom --address http://lab", "invalid IPv4Address value: 'http://lab'"),
        ("--address 127.0.0.1", "--address goes with --classroom"),
    ],
)
def test_an_address_that_cannot_work_is_refused(plug_in, monkeypatch, capsys, options, message):
    plug_in(LOOPBACK, UNPLUGGED, NO_LEASE)
    monkeypatch.setattr(sys, "argv", ["knn-lab", *options.split()])
    with pytest.raises(SystemExit):
        command.main()
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(("address", "is_public"), [("130.0.0.7", True), ("100.64.12.3", False), ("10.4.0.7", False)])
def test_the_terminal_offers_the_other_addresses_and_warns_of_a_public_one(plug_in, capsys, address, is_public):
    plug_in(LOOPBACK, DOCKER, wifi(address))
    terminal.announce_classroom(f"http://{address}:8501", IPv4Address(address))
    said = capsys.readouterr().out
    assert re.findall("--address (.*)", said) == ["172.17.0.1"]
    assert ("This address is public" in said) == is_public


def test_the_terminals_qr_code_is_black_on_white_in_any_theme():
    url = "http://192.168.1.20:8501"
    darkness = {"16": 1, "231": 0}  # Of a terminal's 256 colours, a theme changes only those below 16.
    lines = terminal.qr_code(url).splitlines()
    drawn = [[darkness[colour] for colour in re.findall(r"\x1b\[48;5;(\d+)m  ", line)] for line in lines]
    assert [bytearray(row[2:-2]) for row in drawn[2:-2]] == list(segno.make_qr(url).matrix)
    assert not any(drawn[0] + drawn[-1] + [row[0] + row[-1] for row in drawn])


@pytest.mark.parametrize(
    ("classroom", "own", "public"),
    [
        (None, "http://127.0.0.1:8501/", "http://127.0.0.1:8501"),
        ("10.4.0.7", "http://127.0.0.1:8501/", "http://10.4.0.7:8501"),
        ("10.4.0.7", "http://localhost/knn/", "http://10.4.0.7/knn"),
        ("10.4.0.7", "https://lab.example:8501", "https://lab.example:8501"),
    ],
)
def test_links_name_the_classroom_in_place_of_loopback(monkeypatch, classroom, own, public):
    monkeypatch.setattr("streamlit.context", SimpleNamespace(url=own))
    if classroom:
        monkeypatch.setenv(command.CLASSROOM_ADDRESS, classroom)
    assert invitation.public_address() == public


@pytest.mark.parametrize("options", [[], ["--classroom", "--address", "127.0.0.1"]])
def test_the_command_starts_the_same_page_from_anywhere(visit, tmp_path, options):
    with Server([*COMMAND, *options], cwd=tmp_path) as server:
        lab = visit(url=server.url).settle(200)
        processes = [psutil.Process(server.process.pid), *psutil.Process(server.process.pid).children(True)]
        assert {c.laddr.ip for p in processes for c in p.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
        expect(lab.button("Draw")).to_have_css("border-top-color", "rgb(47, 85, 200)")
        assert (f"anyone on this network can open {server.url[:-1]}" in server.output) == bool(options)
        expect(lab.button("Invite the class")).to_have_count(1 if options else 0)
