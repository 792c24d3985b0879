"""Who is signed in, and what is shown to somebody who is not."""

import math
import time
from html import escape

import streamlit as st

from riskcore.base.errors import RiskcoreError
from riskcore.base.paths import ASSETS
from riskcore.ui import admission
from riskcore.ui.text import md

#: Streamlit's cookie lasts a month, which is too long for a ward's computer or a closed account.
LASTS_HOURS = 12


def user() -> str | None:
    """None only on a dashboard without sign-in. With one, anybody who is not signed in is refused."""
    policy = admission.current()
    if not policy.signs_in:
        return None
    if not admitted():
        raise RiskcoreError("You are not signed in. Reload the page to sign in.")
    name = st.user.get(policy.identity)
    return admission.user_name(str(name))


def ends() -> float:
    """When this sign-in runs out, on the clock of `time.time`. Only OpenID Connect's does."""
    if admission.current().mode != "oidc":
        return math.inf
    issued = st.user.get("iat")
    return issued + LASTS_HOURS * 3600 if isinstance(issued, int | float) else 0


def _is_signed_in() -> bool:
    return bool(st.user.get("is_logged_in")) and time.time() < ends()


def _objection(policy: admission.Admission) -> str | None:
    """Why the name that came with the sign-in cannot be used."""
    if not str(st.user.get(policy.identity) or "").strip():
        return f"Your sign-in did not say who you are: it has no “{policy.identity}”. Ask your administrator."
    if policy.identity == "email" and st.user.get("email_verified") in (False, "false"):
        return "Your e-mail address has not been verified. Verify it with your provider, and sign in again."
    return None


def admitted() -> bool:
    policy = admission.current()
    return not policy.signs_in or ((policy.mode == "proxy" or _is_signed_in()) and not _objection(policy))


def screen() -> None:
    """The same for every link, so that it says nothing of any study, not even whether there is one."""
    policy = admission.current()
    st.space("large")
    with st.container(horizontal_alignment="center"), st.container(border=True, width=460):
        st.image(str(ASSETS / "logo.svg"), width=170)
        st.title("Sign in", anchor=False)
        if policy.mode == "proxy" or _is_signed_in():
            st.error(md(_objection(policy)))
            _sign_out(policy)
        else:
            st.write("Studies here are private. After signing in, you come back to this link.")
            st.button("Sign in", type="primary", icon=":material/login:", on_click=st.login)


def account() -> None:
    if name := user():
        st.space("medium")
        st.caption("Signed in as")
        st.text(name)
        _sign_out(admission.current())


def _sign_out(policy: admission.Admission) -> None:
    if policy.mode == "oidc":
        st.button("Sign out", type="tertiary", icon=":material/logout:", on_click=st.logout)
    elif policy.sign_out_url:  # in this tab, so that the study does not stay on the screen
        st.html(f'<a href="{escape(policy.sign_out_url)}">Sign out</a>')
