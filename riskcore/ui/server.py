"""What wraps every response and every page, whatever it shows."""

import logging

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from riskcore.errors import RiskcoreError, fault_report
from riskcore.ui.text import md

_HEADERS = {
    # No page may fetch from another host, whatever a column happens to be called.
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _PrivateHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self.app(scope, receive, with_headers)


MIDDLEWARE = [Middleware(_PrivateHeaders)]


def on_script_error(error: Exception) -> bool:
    """A refusal is shown as it is. Of a fault, the page shows no traceback and the log no message."""
    if isinstance(error, RiskcoreError):
        st.error(md(str(error)))
    else:
        logging.getLogger("riskcore").error("A page failed at\n%s", fault_report(error))
        st.error("Something went wrong in Riskcore. Your studies are safe. Reload the page to go on.")
    return True
