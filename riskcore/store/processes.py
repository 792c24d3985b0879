"""Processes that outlive the tab and the server."""

import subprocess
import sys
import threading
from collections.abc import Mapping

#: CREATE_NO_WINDOW and CREATE_NEW_PROCESS_GROUP: a hidden console of its own, which its children share.
_WINDOWS_FLAGS = 0x08000000 | 0x00000200


def start_detached(
    command: list[str], environment: Mapping[str, str] | None = None, stdin: int = subprocess.DEVNULL
) -> subprocess.Popen:
    process = subprocess.Popen(
        command,
        env=environment,
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # which Windows ignores
        creationflags=_WINDOWS_FLAGS if sys.platform == "win32" else 0,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return process
