"""Processes that outlive the tab and the server."""

import subprocess
import threading
from collections.abc import Mapping


def start_detached(command: list[str], environment: Mapping[str, str] | None = None) -> subprocess.Popen:
    process = subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return process
