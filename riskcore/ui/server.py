"""What wraps every response and every page, whatever it shows."""

import logging
import re
import sys
from urllib.parse import quote, unquote, urlsplit

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from riskcore.base.errors import RiskcoreError, fault_report
from riskcore.store import trash
from riskcore.ui import accounts, admission
from riskcore.ui.admission import Admission
from riskcore.ui.text import md

_RETURN_COOKIE = "riskcore_link"
#: Streamlit's own scripts and fonts, and the sign of life, which hold nothing of any study.
_PUBLIC = re.compile(r"/_stcore/health|/static(/[\w-][\w.-]*)+")
_HEADERS = {
    # No page may fetch from another host, whatever a column happens to be called.
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def middleware() -> list[Middleware]:
    """Ends the process, before it has answered anybody, if it would be open to the network by accident."""
    try:
        policy = admission.current()
        policy.check_host(st.get_option("server.address"))
        trash.sweep()
    except RiskcoreError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    return [Middleware(_Gate, policy)]


class _Gate:
    def __init__(self, app: ASGIApp, policy: Admission) -> None:
        self.app, self.policy = app, policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if self.policy.mode == "oidc":
                    keep_link(HTTPConnection(scope), headers)
            await send(message)

        app = self.app if scope["type"] == "lifespan" else await run_in_threadpool(self._answer, scope)
        await app(scope, receive, with_headers)

    def _answer(self, scope: Scope) -> ASGIApp:
        request = HTTPConnection(scope)
        if reason := refusal(self.policy, scope):
            return PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose(1008)
        if scope["type"] != "http" or not self.policy.opens_with(request.query_params.get("key")):
            return self.app
        # The key moves into a cookie, so that no link that is copied afterwards holds it.
        onward = RedirectResponse(str(request.url.remove_query_params("key")))
        onward.set_cookie(_key_cookie(scope), request.query_params["key"], httponly=True)
        return onward


def _key_cookie(scope: Scope) -> str:
    """Cookies ignore ports, and one computer may run several dashboards."""
    return f"riskcore_key_{scope['server'][1]}"


def _is_owner(policy: Admission, scope: Scope) -> bool:
    request = HTTPConnection(scope)
    keys = request.query_params.get("key"), request.cookies.get(_key_cookie(scope))
    if any(map(policy.opens_with, keys)):
        return True
    # The server may have taken the client's address from that header, which anybody can write.
    return "x-forwarded-for" not in request.headers and accounts.is_own(scope["client"], scope["server"])


def refusal(policy: Admission, scope: Scope) -> str | None:
    """Why a request is turned away before Streamlit sees it."""
    headers = Headers(scope=scope)
    reached, peer = ((scope.get(end) or [None])[0] for end in ("server", "client"))
    if policy.mode == "local" and not admission.is_loopback(reached):
        return "This dashboard has no sign-in, so it answers only on the computer that runs it."
    if policy.mode == "local" and not (_PUBLIC.fullmatch(scope["path"]) or _is_owner(policy, scope)):
        return (
            "This dashboard opens only for the account that started it. If that is yours, open the link with"
            " a key that `riskcore serve` printed. If not, start your own: it takes the next free port."
        )
    if policy.mode == "proxy" and not scope["path"].endswith("/_stcore/health"):
        names = headers.getlist(policy.identity)
        if not policy.is_proxy(peer) or len(names) != 1 or not names[0].strip():
            return "This dashboard answers only through its proxy, to users who have signed in there."
    # Streamlit would admit a page from any port of this machine and, to judge any other, would ask an
    # outside service for this machine's address.
    own = (headers.get("host"), policy.url and urlsplit(policy.url).netloc)
    origin = headers.get("origin") if scope["type"] == "websocket" else None
    if origin and origin.partition("://")[2] not in own:
        return "This request came from a page of another site."
    return None


def keep_link(request: HTTPConnection, response: MutableHeaders) -> None:
    """`st.login` comes back to the first page, so the link waits in a cookie while the user is away."""
    cookie = f"{_RETURN_COOKIE}={{}}; Max-Age={{}}; Path=/; HttpOnly; SameSite=Lax"
    if request.url.path.endswith("/auth/login"):
        link = re.sub(r"^https?://[^/]*", "", request.headers.get("referer", ""))
        response.append("set-cookie", cookie.format(quote(link, safe=""), 3600))
    elif request.url.path.endswith(admission.CALLBACK) and "location" in response:
        link = unquote(request.cookies.get(_RETURN_COOKIE, ""))
        if re.fullmatch(r"/(?![/\\])[!-~]*", link):  # on this host, and no other
            response["location"] = link
        response.append("set-cookie", cookie.format("", 0))


def on_script_error(error: Exception) -> bool:
    """A refusal is shown as it is. Of a fault, the page shows no traceback and the log no message."""
    if isinstance(error, RiskcoreError):
        st.error(md(str(error)))
    else:
        logging.getLogger("riskcore").error("A page failed at\n%s", fault_report(error))
        st.error("Something went wrong in Riskcore. Your studies are safe. Reload the page to go on.")
    return True
