"""A lecturer and a student on two Linux network namespaces, joined only to each other, over plain HTTP."""

import os
import shlex
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser import Lab, chromium_path
from tests.test_command import COMMAND

LECTURER, STUDENT = f"knn-lecturer-{os.getpid()}", f"knn-student-{os.getpid()}"
OWN_URL, CLASSROOM_URL = "http://127.0.0.1:8501", "http://100.64.0.1:8501"


def ip(arguments):
    return subprocess.run(["ip", *arguments.split()], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def network():
    with ExitStack() as undo:
        if not shutil.which("ip") or subprocess.call(["ip", "netns", "add", LECTURER]):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Network namespaces need Linux, iproute2 and root.")
        undo.callback(ip, f"netns delete {LECTURER}")
        ip(f"netns add {STUDENT}")
        undo.callback(ip, f"netns delete {STUDENT}")
        ip(f"-n {LECTURER} link add eth0 type veth peer name eth0 netns {STUDENT}")
        for host, address in ((LECTURER, "100.64.0.1"), (STUDENT, "100.64.0.2")):
            ip(f"-n {host} address add {address}/30 dev eth0")
            ip(f"-n {host} link set eth0 up")
            ip(f"-n {host} link set lo up")
        yield


@pytest.fixture
def browser_on(network, browser, tmp_path):
    with ExitStack() as browsers:

        def launch(host):
            script = tmp_path / host
            script.write_text(f'#!/bin/sh\nexec ip netns exec {host} {shlex.quote(chromium_path())} "$@"\n')
            script.chmod(0o700)
            options = ["--disable-gpu", "--no-proxy-server"]
            return browsers.enter_context(browser.browser_type.launch(executable_path=script, args=options))

        yield launch


@contextmanager
def lecturers_server(log, *options):
    command = ["ip", "netns", "exec", LECTURER, *COMMAND, *options, "--server.headless", "true"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT) as process:
        try:
            deadline = time.monotonic() + 60
            while not ip(f"netns exec {LECTURER} ss --listening --tcp --no-header"):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield
        finally:
            process.kill()


def copied(lab, dialog):
    """What the dialog's Copy button puts on the clipboard, as pasted into another tab."""
    lab.button(dialog).click()
    lab.button("Copy").click()
    expect(lab.button("Copied")).to_be_visible()
    lab.page.keyboard.press("Escape")
    with lab.page.context.new_page() as tab:
        tab.set_content("<textarea></textarea>")
        tab.locator("textarea").press("Control+v")
        return tab.locator("textarea").input_value()


def test_the_lecturer_keeps_prepared_work_and_a_student_joins(browser_on, tmp_path):
    log = tmp_path / "terminal.txt"
    with lecturers_server(log):
        lecturer = Lab.open(browser_on(LECTURER), OWN_URL)
        lecturer.click(4, 4)
        prepared = lecturer.settle(201).points
        lecturer.page.goto("about:blank")
    assert f"URL: {OWN_URL}" in log.read_text()

    with lecturers_server(log, "--classroom"):
        lecturer.page.goto(OWN_URL)
        assert lecturer.settle(201).points == prepared
        assert copied(lecturer, "Invite the class") == CLASSROOM_URL
        link = copied(lecturer, "Share")
        assert link.startswith(f"{CLASSROOM_URL}/?scene=")

        student = Lab.open(browser_on(STUDENT), CLASSROOM_URL).settle(200)
        assert student.page.evaluate("navigator.clipboard") is None
        student.click(-4, 4)
        drawn = student.settle(201).points
        student.page.reload()
        assert student.settle(201).points == drawn != prepared
        assert copied(student, "Invite the class") == CLASSROOM_URL
        student.page.goto(link)
        assert student.settle(201).points == prepared
    assert f"URL: {OWN_URL}" in log.read_text()
    assert f"anyone on this network can open {CLASSROOM_URL}" in log.read_text()
    assert "Traceback" not in log.read_text()
