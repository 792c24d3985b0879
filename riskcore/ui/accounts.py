"""Whether a loopback connection comes from the account that runs the dashboard. Hospitals share computers."""

import os
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import psutil

#: An address and a port.
End = tuple[str, int]
_ESTABLISHED = "01"


def is_own(client: End, server: End) -> bool:
    """False also where that cannot be told, as for a connection that comes from outside a container."""
    lookup = _by_kernel_table if sys.platform == "linux" else _by_own_processes
    return lookup((_plain(*client), _plain(*server)))


def _plain(host: str, port: int) -> End:
    address = ip_address(host)
    return str(getattr(address, "ipv4_mapped", None) or address), port


def _by_kernel_table(ends: tuple[End, End]) -> bool:
    """Linux lists each socket's account, even where a sandboxed browser hides its processes."""
    for table in Path("/proc/net").glob("tcp*"):
        for line in table.read_text().splitlines()[1:]:
            _, local, remote, state, _, _, _, account, _, inode, *_ = line.split()
            # A socket that was closed is listed as root's, whoever had it.
            if state == _ESTABLISHED and inode != "0" and (_decoded(local), _decoded(remote)) == ends:
                return int(account) == os.geteuid()
    return False


def _decoded(end: str) -> End:
    """The table writes an address in words of 32 bits, each in the machine's own byte order."""
    host, port = end.split(":")
    words = (int(host[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(host), 8))
    return _plain(str(ip_address(b"".join(words))), int(port, 16))


def _by_own_processes(ends: tuple[End, End]) -> bool:
    me = psutil.Process().username()
    for process in psutil.process_iter(["username"]):
        with suppress(psutil.Error):
            for each in process.net_connections("tcp") if process.info["username"] == me else ():
                if each.raddr and (_plain(*each.laddr), _plain(*each.raddr)) == ends:
                    return True
    return False
