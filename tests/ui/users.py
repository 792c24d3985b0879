"""Synthetic users, for tests of a dashboard with a sign-in."""

import json
import time

import streamlit as st

from riskcore.ui import admission

OWNER, COLLEAGUE = "owner@example.org", "colleague@example.org"


def sign_in_as(monkeypatch, email, /, **claims):
    monkeypatch.setenv(admission.VARIABLE, admission.Admission(mode="oidc").model_dump_json())
    monkeypatch.setattr(st, "user", {"is_logged_in": True, "email": email, "iat": time.time()} | claims)


def oidc_file(folder, address, provider="https://login.example.org", **changes):
    settings = {
        "redirect_uri": f"{address}/oauth2callback",
        "cookie_secret": "only for a test " * 3,
        "client_id": "riskcore",
        "client_secret": "only for a test",
        "server_metadata_url": f"{provider}/.well-known/openid-configuration",
    }
    lines = (f"{name} = {json.dumps(value)}\n" for name, value in (settings | changes).items())
    (folder / "secrets.toml").write_text("[auth]\n" + "".join(lines))
    return folder / "secrets.toml"


def words_on(app):
    """All that the page sends to the browser, as text."""
    return "\n".join(str(getattr(node, "proto", "")) for node in (*app.main, *app.sidebar))
