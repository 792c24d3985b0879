"""Commands for whoever runs the dashboard: start it, and hand a study to a user."""

import errno
import json
import os
import runpy
import secrets
import signal
import socket
import sys
import threading
import time
import webbrowser
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from typer import Argument, Option

from riskcore import store
from riskcore.actions.jobs.launch import KEEP_WARM, compile_learners
from riskcore.base.errors import RiskcoreError
from riskcore.base.paths import APP
from riskcore.cli import options, output
from riskcore.store import trash
from riskcore.ui import admission
from riskcore.ui.admission import Admission

_PORTS = range(8501, 8601)
_WHO_ENTERS = {
    "local": "Only your account on this computer gets in, or whoever has that key.",
    "anyone": "There is no sign-in: anyone who reaches it can read, change and delete its studies.",
    "oidc": "Users sign in by OpenID Connect.",
    "proxy": "Users sign in at the proxy.",
}


def serve(
    host: Annotated[
        str, Option("--host", metavar="HOST", help="Any but loopback needs one of the three ways in below.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        Option("--port", min=1, max=65535, metavar="PORT", help="By default the first free one from 8501."),
    ] = None,
    scheduler: options.Scheduler = None,
    oidc: Annotated[
        Path | None, Option(metavar="FILE", help="Sign in by OpenID Connect, as set in this TOML file.")
    ] = None,
    user_claim: Annotated[
        str | None, Option(metavar="NAME", help="The claim that names a user. By default email.")
    ] = None,
    user_header: Annotated[
        str | None, Option(metavar="NAME", help="Sign in at a proxy, which names the user in this header.")
    ] = None,
    proxy: Annotated[
        list[str] | None, Option(metavar="ADDRESS", help="The proxy's IP address or range. Repeat for more.")
    ] = None,
    sign_out_url: Annotated[str | None, Option(metavar="URL", help="The proxy's sign-out page.")] = None,
    anyone_may_enter: Annotated[
        bool, Option("--anyone-may-enter", help="No sign-in: anyone on the network may enter.")
    ] = False,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="The address that users type. No other is answered.")
    ] = None,
) -> None:
    """Start the dashboard."""
    policy = admission.choose(
        oidc, user_claim, user_header, tuple(proxy or ()), sign_out_url, anyone_may_enter, url
    )
    policy.check_host(host)
    if policy.mode == "local":
        policy = policy.model_copy(update={"key": secrets.token_urlsafe(24)})
    home, port = store.root().parent, _free_port(host, port)
    trash.sweep()
    compile_learners()
    # The proxy is known by the address that connects, so no header may stand in for that address.
    os.environ.update({admission.VARIABLE: policy.model_dump_json(), "FORWARDED_ALLOW_IPS": ""})
    os.environ.setdefault(KEEP_WARM, "1")
    if scheduler:
        os.environ["RISKCORE_SCHEDULER"] = scheduler
    address = policy.url or f"http://{_shown(host)}:{port}"
    output.say(f"Riskcore is at {address}")
    if policy.key:
        output.say(f"Through a tunnel or from outside a container, open {address}/?key={policy.key}")
    if (
        policy.mode == "local"
        and sys.stdout.isatty()
        and (sys.platform != "linux" or "DISPLAY" in os.environ)
    ):
        threading.Thread(target=_open_when_ready, args=(host, port, address), daemon=True).start()
    output.tell(f"{_WHO_ENTERS[policy.mode]} Studies are kept in {home}. Ctrl+C stops the dashboard.")
    sys.argv = ["streamlit", "run", str(APP / "app.py"), *streamlit_flags(policy, host, port)]
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))  # Ctrl+C is the way to stop, and no failure
    runpy.run_module("streamlit", run_name="__main__")


def _open_when_ready(host: str, port: int, address: str) -> None:
    for _ in range(300):
        try:
            socket.create_connection((host, port)).close()
        except OSError:
            time.sleep(0.2)
        else:
            webbrowser.open(address)
            return


def _shown(host: str) -> str:
    return "localhost" if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host


def _free_port(host: str, wanted: int | None) -> int:
    for port in [wanted] if wanted else _PORTS:
        try:
            socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            ).close()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise RiskcoreError(
                    f"Riskcore cannot listen on {host}, port {port}: {error.strerror}. Check --host and"
                    " --port."
                ) from None
        else:
            return port
    raise RiskcoreError(f"Port {port} is in use. Stop what is using it, or choose another with --port.")


def streamlit_flags(policy: Admission, host: str, port: int) -> list[str]:
    public = urlsplit(policy.url or "")
    # Answering only to known names stops a web page that points its own name at this machine.
    names = [public.hostname] if policy.url else [host, "localhost", "127.0.0.1"]
    if not policy.url and (policy.mode == "proxy" or not admission.is_loopback(host)):
        names = ["*"]
    flags = {
        "server.address": host,
        "server.port": port,
        "server.baseUrlPath": public.path,
        "browser.serverAddress": public.hostname or _shown(host),
        "logger.hideWelcomeMessage": "true",
    }
    if policy.mode != "local":
        flags["server.headless"] = "true"
    if policy.mode == "oidc":
        flags["secrets.files"] = policy.secrets
    if policy.mode == "proxy":
        flags["server.trustedUserHeaders"] = json.dumps({policy.identity: policy.identity})
    return [
        f"--{name}={value}" for name, value in (*flags.items(), *(("server.allowedHosts", n) for n in names))
    ]


def owner(
    id: Annotated[str, Argument(metavar="ID", help="A study's id, from `riskcore list`.")],
    user: Annotated[str | None, Argument(metavar="[USER]", help="As shown after “Signed in as”.")] = None,
    nobody: Annotated[bool, Option("--nobody", help="Take the study from its owner.")] = False,
) -> None:
    """Say who owns a study, or hand it to a user, which revokes its share links."""
    if user is not None and (nobody or not user.strip()):
        raise RiskcoreError("Give either a user's name or --nobody.")
    if user or nobody:
        store.hand_over(id, user and admission.user_name(user))
    record = store.record(id)
    output.say(f'"{record.name}" belongs to {record.owner or "nobody, so it opens only without sign-in"}.')
