"""Who may enter the dashboard. Whatever is not expressly allowed is refused."""

import os
import tomllib
from ipaddress import ip_address, ip_network
from pathlib import Path
from re import fullmatch
from secrets import compare_digest
from typing import Literal
from urllib.parse import urlsplit

from riskcore.base.errors import RiskcoreError
from riskcore.base.notices import Frozen

#: How `riskcore serve` tells the dashboard of its choice.
VARIABLE = "RISKCORE_ADMISSION"
CALLBACK = "/oauth2callback"
_SECRETS = Path(".streamlit/secrets.toml")
_OIDC_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")


class Admission(Frozen):
    """The mode "local" admits one account here, and "anyone" the network. Neither has a sign-in."""

    mode: Literal["local", "anyone", "oidc", "proxy"] = "local"
    #: The address that users type, where it is known.
    url: str | None = None
    secrets: Path | None = None
    #: The claim, or the proxy's header, that names the user.
    identity: str = "email"
    proxies: tuple[str, ...] = ()
    sign_out_url: str | None = None
    #: In the mode "local", it admits a browser whose account cannot be told. Each start draws a new one.
    key: str | None = None

    @property
    def signs_in(self) -> bool:
        return self.mode in ("oidc", "proxy")

    def check_host(self, host: str | None) -> None:
        """No host at all means every interface."""
        if self.mode == "local" and not is_loopback(host):
            raise RiskcoreError(
                f"Listening on {host or 'every address'} would open patients' data to the network. Say who"
                " may enter, with one of:\n"
                "  riskcore serve --oidc FILE                         sign-in by OpenID Connect\n"
                "  riskcore serve --user-header NAME --proxy ADDRESS  sign-in by a trusted proxy\n"
                "  riskcore serve --anyone-may-enter                  no sign-in at all"
            )

    def opens_with(self, key: str | None) -> bool:
        return bool(self.key and key) and compare_digest(str(key).encode(), str(self.key).encode())

    def is_proxy(self, address: str | None) -> bool:
        try:
            peer = ip_address(address or "")
        except ValueError:
            return False
        peer = getattr(peer, "ipv4_mapped", None) or peer
        return any(peer in ip_network(network) for network in self.proxies)


def is_loopback(host: str | None) -> bool:
    """No name but "localhost" is taken on trust: what a name points to can change."""
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def user_name(text: str) -> str:
    """As it is stored with a study. E-mail addresses ignore case, and other ids may depend on it."""
    return text.strip().lower() if "@" in text else text.strip()


def current() -> Admission:
    """The running dashboard's. Under a bare `streamlit run`, that is as with no options."""
    chosen = os.environ.get(VARIABLE)
    return Admission.model_validate_json(chosen) if chosen else choose()


def choose(
    oidc: Path | None = None,
    user_claim: str | None = None,
    user_header: str | None = None,
    proxies: tuple[str, ...] = (),
    sign_out_url: str | None = None,
    anyone: bool = False,
    url: str | None = None,
) -> Admission:
    """From the options of `riskcore serve`. With none, an [auth] section where Streamlit looks is `oidc`."""
    by_proxy = bool(user_header or proxies or sign_out_url)
    if sum((oidc is not None, by_proxy, anyone)) > 1:
        raise RiskcoreError(
            "Choose one way in: --oidc, or --user-header with --proxy, or --anyone-may-enter."
        )
    if not (oidc or by_proxy or anyone) and _SECRETS.is_file() and "auth" in _read(_SECRETS):
        oidc = _SECRETS
    if oidc:
        return _by_oidc(oidc, user_claim or "email", url)
    if user_claim:
        raise RiskcoreError("--user-claim belongs with --oidc. Add that, or leave it out.")
    url = url and _web_address(url, "--url")
    if by_proxy:
        return _by_proxy(user_header, proxies, sign_out_url, url)
    if url and not anyone:
        raise RiskcoreError(
            "--url is for a dashboard that others reach. Say who may enter, with --oidc, --user-header or"
            " --anyone-may-enter."
        )
    return Admission(mode="anyone" if anyone else "local", url=url)


def _read(path: Path) -> dict:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise RiskcoreError(f'"{path}" cannot be read as a TOML file: {error}.') from None


def _web_address(url: str, setting: str) -> str:
    if not fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w./~-]*)?", url):
        raise RiskcoreError(f"{setting} must be a web address, such as https://riskcore.example.org.")
    return url.rstrip("/")


def _by_oidc(path: Path, claim: str, url: str | None) -> Admission:
    auth = _read(path).get("auth")
    auth = auth if isinstance(auth, dict) else {}
    if path.suffix != ".toml":
        raise RiskcoreError(f'The name of "{path}" must end in .toml. Rename it.')
    if absent := [key for key in _OIDC_KEYS if not (isinstance(auth.get(key), str) and auth[key])]:
        raise RiskcoreError(f'The [auth] section of "{path}" lacks {", ".join(absent)}. Add what is missing.')
    if len(auth["cookie_secret"]) < 32:
        raise RiskcoreError(
            f'The cookie_secret in "{path}" could be guessed. Use at least 32 random characters.'
        )
    own = _web_address(auth["redirect_uri"], "redirect_uri").removesuffix(CALLBACK)
    if auth["redirect_uri"] != own + CALLBACK or (url and url.rstrip("/") != own):
        raise RiskcoreError(f'The redirect_uri in "{path}" must be {(url or own).rstrip("/")}{CALLBACK}.')
    if urlsplit(own).scheme != "https" and not is_loopback(urlsplit(own).hostname):
        raise RiskcoreError(
            f'The redirect_uri in "{path}" would send sign-ins over the network unencrypted. Put the'
            " dashboard behind TLS, and give its https address."
        )
    return Admission(mode="oidc", url=own, secrets=path.resolve(), identity=claim)


def _by_proxy(
    header: str | None, proxies: tuple[str, ...], sign_out_url: str | None, url: str | None
) -> Admission:
    if not (header and proxies):
        raise RiskcoreError(
            "Sign-in by a proxy needs both --user-header NAME and --proxy ADDRESS: the header is believed"
            " only from that address."
        )
    if not fullmatch(r"[\w-]+", header):
        raise RiskcoreError("--user-header takes a header's name alone, such as X-Forwarded-Email.")
    try:
        networks = [ip_network(each) for each in proxies]
    except ValueError as error:
        raise RiskcoreError(
            f"--proxy takes an IP address, or a range such as 10.0.5.0/28: {error}."
        ) from None
    if any(network.prefixlen == 0 for network in networks):
        raise RiskcoreError("That --proxy would let anybody claim to be any user. Give the proxy's address.")
    return Admission(
        mode="proxy", url=url, identity=header, proxies=tuple(map(str, networks)), sign_out_url=sign_out_url
    )
