"""What wraps every response and every page, whatever it shows."""

import logging
import re
import sys
from urllib.parse import quote, unquote, urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from riskcore.base.errors import RiskcoreError, fault_report
from riskcore.store import trash
from riskcore.ui import admission
from riskcore.ui.admission import Admission
from riskcore.ui.text import md

_RETURN_COOKIE = "riskcore_link"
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

        app = self.app
        if scope["type"] != "lifespan" and (reason := refusal(self.policy, scope)):
            app = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await app(scope, receive, with_headers)


def refusal(policy: Admission, scope: Scope) -> str | None:
    """Why a request is turned away before Streamlit sees it."""
    headers = Headers(scope=scope)
    reached, peer = ((scope.get(end) or [None])[0] for end in ("server", "client"))
    if policy.mode == "local" and not admission.is_loopback(reached):
        return "This dashboard has no sign-in, so it answers only on the computer that runs it."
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
