"""On one computer, only the account that started the dashboard gets in."""

import socket

import pytest

from riskcore.ui import accounts
from riskcore.ui.admission import Admission
from riskcore.ui.server import refusal


@pytest.fixture(params=["127.0.0.1", "::1"])
def connection(request):
    """A client's socket, and the two ends as the server sees them."""
    family = socket.AF_INET6 if ":" in request.param else socket.AF_INET
    try:
        server = socket.create_server((request.param, 0), family=family)
    except OSError:
        pytest.skip("this computer has no IPv6")
    with server, socket.create_connection(server.getsockname()[:2]) as client, server.accept()[0] as served:
        yield client, (served.getpeername()[:2], served.getsockname()[:2])


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_a_connection_is_the_owners_only_while_it_is_open(connection, monkeypatch, system):
    if system == "linux" and accounts.sys.platform != "linux":
        pytest.skip("only Linux has the kernel's table")
    monkeypatch.setattr(accounts.sys, "platform", system)
    client, (peer, reached) = connection
    assert accounts.is_own(peer, reached)
    assert not accounts.is_own(peer, (reached[0], 1))
    client.close()
    assert not accounts.is_own(peer, reached)


def request(ends, *headers, path="/", query=""):
    pairs = [(name.encode(), value.encode()) for name, value in headers]
    asked = {"type": "http", "path": path, "query_string": query.encode(), "headers": pairs}
    return asked | dict(zip(("client", "server"), ends, strict=True))


def test_a_forwarded_address_is_not_looked_up(connection):
    assert refusal(Admission(), request(connection[1])) is None
    assert refusal(Admission(), request(connection[1], ("x-forwarded-for", "127.0.0.1")))


def test_an_unknown_account_needs_the_key():
    policy, ends = Admission(key="right"), (("127.0.0.1", 1), ("127.0.0.1", 8501))
    for path in ("/", "/patient", "/_stcore/stream", "/media/a.csv", "/static/../media/a.csv"):
        assert "account that started it" in refusal(policy, request(ends, path=path))
    for query in ("key=wrong", "key=", "key=%C3%A9"):
        assert refusal(policy, request(ends, query=query))
    assert refusal(Admission(), request(ends, query="key=None"))
    assert refusal(policy, request(ends, query="key=right")) is None
    assert refusal(policy, request(ends, ("cookie", "riskcore_key_8501=right"))) is None
    assert refusal(policy, request(ends, path="/_stcore/health")) is None
