"""A second account on this computer is turned away, and the owner's browser is not."""

import os
import re
import socket
import sys
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import free_port, listening, new_page, settled

NOBODY = 65534


def status_for_another_account(port, path, headers=None):
    os.seteuid(NOBODY)
    try:
        theirs = socket.socket()
    finally:
        os.seteuid(0)
    with theirs:
        theirs.connect(("127.0.0.1", port))
        connection = HTTPConnection("127.0.0.1", port)
        connection.sock = theirs
        connection.request("GET", path, headers=headers or {})
        with connection.getresponse() as response:
            return response.status


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root can act as another account"
)
def test_only_the_owner_or_the_key_gets_in(browser, tmp_path):
    port, printed = free_port(), tmp_path / "printed"
    command = [sys.executable, "-m", "riskcore.cli", "serve", "--port", str(port)]
    with printed.open("w") as out, listening(command, port, stdout=out):
        plain, with_key = re.findall(r"http://\S+", printed.read_text())
        upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
        upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="
        assert status_for_another_account(port, "/") == 403
        assert status_for_another_account(port, "/_stcore/stream", upgrade) == 403
        assert status_for_another_account(port, with_key.removeprefix(plain)) == 307

        page = new_page(browser)
        page.goto(plain)
        expect(settled(page).locator("h1")).to_have_text("Studies")

        tunnelled = new_page(browser)
        tunnelled.set_extra_http_headers({"X-Forwarded-For": "127.0.0.1"})
        assert tunnelled.goto(plain).status == 403
        tunnelled.goto(with_key)
        expect(settled(tunnelled).locator("h1")).to_have_text("Studies")
        assert "key=" not in tunnelled.url
