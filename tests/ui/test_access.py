"""Who may enter, and who sees which study. Nothing here listens beyond loopback."""

import os
import re
import subprocess
import sys
import time

import pytest
import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from streamlit.testing.v1 import AppTest

from riskcore import RiskcoreError, cli, save_study, store
from riskcore.actions import jobs
from riskcore.base.paths import APP
from riskcore.cli import serve
from riskcore.ui import admission
from riskcore.ui.admission import Admission, choose
from riskcore.ui.routes import ROUTES
from riskcore.ui.server import keep_link, refusal
from tests.ui.users import COLLEAGUE, OWNER, oidc_file, sign_in_as, words_on

PROXY = {"user_header": "X-User", "proxies": ("127.0.0.2",)}


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run a command up to the point where it would listen: its exit code, words and Streamlit's flags."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(serve.signal, "signal", lambda *_: None)
    monkeypatch.setattr(serve, "compile_learners", lambda: None)
    monkeypatch.setattr(serve, "_free_port", lambda host, port: 8501)

    def run(*arguments):
        flags = []
        monkeypatch.setattr(serve.runpy, "run_module", lambda *_, **__: flags.extend(sys.argv))
        monkeypatch.setattr(sys, "argv", ["riskcore", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, "".join(capsys.readouterr()), flags

    return run


@pytest.fixture
def owned(yes_no_study):
    return store.create(store.Record(name="Private skin study", owner=OWNER), yes_no_study)


@pytest.mark.parametrize(
    "host", ["0.0.0.0", "::", "", "192.0.2.7", "ward.example.org", "127.0.0.1.example.org"]
)
def test_any_address_but_loopback_is_refused_without_a_way_in(command, host):
    code, words, flags = command("serve", "--host", host)
    assert (code, flags) == (2, [])
    assert all(way in words for way in ("--oidc", "--user-header", "--anyone-may-enter"))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1"])
def test_loopback_has_no_sign_in_and_answers_only_to_its_own_names(command, host):
    code, _, flags = command("serve", "--host", host, "--scheduler", "tcp://127.0.0.1:8786")
    assert (code, admission.current().mode) == (0, "local")
    assert f"--server.address={host}" in flags
    assert "--server.allowedHosts=*" not in flags
    assert os.environ["RISKCORE_SCHEDULER"] == "tcp://127.0.0.1:8786"


def test_each_way_in_allows_another_address(command, tmp_path):
    ways = {
        "anyone": ["--anyone-may-enter"],
        "proxy": ["--user-header", "X-User", "--proxy", "192.0.2.0/28"],
        "oidc": ["--oidc", oidc_file(tmp_path, "https://ward.example.org/risk")],
    }
    for mode, way in ways.items():
        code, _, flags = command("serve", "--host", "0.0.0.0", *way)
        assert (code, admission.current().mode) == (0, mode)
    assert {"--server.allowedHosts=ward.example.org", "--server.baseUrlPath=/risk"} <= set(flags)


def test_an_auth_section_where_streamlit_looks_asks_for_sign_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert admission.current().mode == "local"
    (tmp_path / ".streamlit").mkdir()
    oidc_file(tmp_path / ".streamlit", "https://ward.example.org")
    assert admission.current().mode == "oidc"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"user_header": "X-User"}, "needs both"),
        ({"proxies": ("192.0.2.1",)}, "needs both"),
        (PROXY | {"proxies": ("gateway",)}, "IP address"),
        (PROXY | {"proxies": ("0.0.0.0/0",)}, "anybody claim"),
        (PROXY | {"user_header": "X-User: me"}, "name alone"),
        (PROXY | {"anyone": True}, "one way in"),
        (PROXY | {"url": "ward.example.org"}, "web address"),
        ({"url": "https://ward.example.org"}, "who may enter"),
        ({"user_claim": "sub"}, "belongs with --oidc"),
    ],
)
def test_half_a_way_in_is_refused(options, cause):
    with pytest.raises(RiskcoreError, match=cause):
        choose(**options)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"client_secret": ""}, "lacks client_secret"),
        ({"cookie_secret": "changeme"}, "could be guessed"),
        ({"redirect_uri": "http://ward.example.org/oauth2callback"}, "unencrypted"),
        ({"redirect_uri": "https://ward.example.org/"}, "must be https://ward.example.org/oauth2callback"),
    ],
)
def test_unsound_oidc_settings_are_refused(tmp_path, changes, cause):
    with pytest.raises(RiskcoreError, match=cause):
        choose(oidc=oidc_file(tmp_path, "https://ward.example.org", **changes))


def test_a_bare_streamlit_run_is_refused_too():
    # 127.1 is loopback to the system, but not to Riskcore, which takes it for a name.
    run = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.address=127.1", "--server.port=0"]
    ended = subprocess.run(run, cwd=APP, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 2
    assert "who may enter" in ended.stderr
    assert "Traceback" not in ended.stderr


def request(*headers, path="/", kind="websocket", server="127.0.0.1", client="127.0.0.1"):
    pairs = [(name.encode(), value.encode()) for name, value in (("host", "localhost:8501"), *headers)]
    ends = {"server": (server, 8501), "client": (client, 1)}
    return {"type": kind, "path": path, "query_string": b"", "headers": pairs} | ends


def test_without_sign_in_only_this_computer_and_its_own_pages_are_answered(monkeypatch):
    monkeypatch.setattr("riskcore.ui.accounts.is_own", lambda *_: True)
    assert refusal(Admission(), request(("origin", "http://localhost:8501"))) is None
    assert "only on the computer" in refusal(Admission(), request(server="192.0.2.7"))
    assert "another site" in refusal(Admission(), request(("origin", "http://localhost:9000")))


def test_the_user_header_is_believed_only_from_the_proxy():
    policy, user = choose(**PROXY), ("x-user", OWNER)
    assert refusal(policy, request(user, client="127.0.0.2")) is None
    assert refusal(policy, request(user, client="::ffff:127.0.0.2")) is None
    assert refusal(policy, request(user))
    assert refusal(policy, request(user, kind="http"))
    assert refusal(policy, request(client="127.0.0.2"))
    assert refusal(policy, request(("x-user", " "), client="127.0.0.2"))
    assert refusal(policy, request(user, user, client="127.0.0.2"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("/cut_off?study=a&ratio=9&x=%C3%A9", None),
        ("//example.org/", "/"),
        ("/\\example.org", "/"),
        ("", "/"),
    ],
)
def test_signing_in_comes_back_to_the_link_and_to_no_other_site(before, after):
    leaving, back = MutableHeaders(), MutableHeaders({"location": "/"})
    keep_link(
        HTTPConnection(request(("referer", f"http://localhost:8501{before}"), path="/auth/login")), leaving
    )
    cookie = ("cookie", leaving["set-cookie"].partition(";")[0])
    keep_link(HTTPConnection(request(cookie, path="/oauth2callback")), back)
    assert back["location"] == (after or before)


@pytest.mark.parametrize(
    "claims",
    [
        {"is_logged_in": False},
        {"iat": time.time() - 13 * 3600},
        {"email": None},
        {"email_verified": False},
    ],
    ids=["signed out", "expired", "nameless", "unverified"],
)
def test_without_a_sound_sign_in_nothing_of_a_study_is_shown(visit, monkeypatch, owned, claims):
    sign_in_as(monkeypatch, OWNER, **claims)
    app = visit("share", study=owned, share=store.share(owned).token)
    assert [title.value for title in app.title] == ["Sign in"]
    assert "Private" not in words_on(app)


def opened(**link):
    app = AppTest.from_string(
        "import streamlit as st\nfrom riskcore import store\nfrom riskcore.ui import access\n"
        "try:\n    st.session_state.view = access.open_study()\n"
        "except store.UnknownStudy:\n    st.session_state.view = None",
        default_timeout=60,
    )
    app.query_params.update(link)
    return app.run().session_state.view


def test_a_share_link_gives_one_study_without_its_patients(monkeypatch, owned, yes_no_study):
    other = store.create(store.Record(name="Other", owner=OWNER), yes_no_study)
    token = store.share(owned).token
    sign_in_as(monkeypatch, OWNER.upper())
    assert opened(study=owned).is_owner
    assert opened(study=owned, share=token).study.patients is not None
    sign_in_as(monkeypatch, COLLEAGUE)
    view = opened(study=owned, share=token)
    assert (view.is_owner, view.study.patients, view.record.shares) == (False, None, ())
    for link in ({}, {"share": ""}, {"share": token[:-1]}, {"share": "é"}, {"study": other, "share": token}):
        assert opened(**{"study": owned} | link) is None
    store.revoke(owned, token)
    assert opened(study=owned, share=token) is None


def test_without_sign_in_an_owned_study_is_closed_even_to_its_link(owned):
    assert opened(study=owned, share=store.share(owned).token) is None


def test_an_ownerless_study_is_closed_until_it_is_handed_over(monkeypatch, command, yes_no_study):
    study_id = save_study(yes_no_study)
    sign_in_as(monkeypatch, OWNER)
    assert opened(study=study_id) is None
    assert "belongs to nobody" in command("owner", study_id)[1]
    assert f"belongs to {OWNER}" in command("owner", study_id, OWNER.title())[1]
    assert opened(study=study_id).is_owner
    command("owner", study_id, "--nobody")
    assert opened(study=study_id) is None
    assert command("owner", "0123456789ab", OWNER)[0] == 2


@pytest.mark.parametrize("kind", ["yes_no_study", "time_study"])
def test_no_page_shows_a_guest_a_patient_or_lets_one_change_anything(request, visit, monkeypatch, kind):
    study_id = store.create(store.Record(name="Shared", owner=OWNER), request.getfixturevalue(kind))
    token = store.share(study_id).token
    sign_in_as(monkeypatch, COLLEAGUE)
    for route in ROUTES[1:]:
        app = visit(route.name, study=study_id, share=token)
        assert [error.value for error in app.error] == [], route.name
        assert not re.search(r"P0\d{3}", words_on(app)), route.name
        changes = re.compile("save|rename|delete|revoke|share link|run|resume|cancel", re.IGNORECASE)
        assert [b.label for b in app.button if changes.search(b.label) and not b.disabled] == [], route.name
    assert "Your studies" not in words_on(visit("studies", study=study_id, share=token))


@pytest.mark.parametrize("loss", ["revoked", "deleted", "signed in too long ago"])
def test_no_file_is_made_for_a_guest_who_has_lost_access(visit, monkeypatch, owned, loss):
    token, files = store.share(owned).token, {}
    sign_in_as(monkeypatch, COLLEAGUE)
    monkeypatch.setattr(st, "download_button", lambda label, make, *_, **__: files.update({label: make}))
    visit("meeting", study=owned, share=token)
    visit("patient", study=owned, share=token, patient="list")
    app = visit("patient", study=owned, share=token)
    next(each for each in app.button if each.label == "Fill in an example").click().run()
    files = {
        label: files[label]
        for label in ("Download the meeting", "An empty list to fill in", "Patient’s handout")
    }
    assert all(make() for make in files.values())
    if loss == "revoked":
        store.revoke(owned, token)
    elif loss == "deleted":
        jobs.delete(owned)
    else:
        later = time.time() + 13 * 3600
        monkeypatch.setattr(time, "time", lambda: later)
    for make in files.values():
        with pytest.raises(RiskcoreError):
            make()


def test_a_revoked_link_is_refused_in_the_words_for_a_study_that_never_was(visit, monkeypatch, owned):
    token = store.share(owned).token
    store.revoke(owned, token)
    sign_in_as(monkeypatch, COLLEAGUE)
    revoked, unknown = (
        visit("cut_off", study=each, share=token).error[0].value for each in (owned, "0" * 12)
    )
    assert revoked == unknown
    assert "no longer be shared" in revoked


@pytest.mark.parametrize(
    ("call", "keeper"), [(r"st\.fragment\b", "access.py"), (r"\.download_button\b", "show.py")]
)
def test_every_fragment_and_download_asks_again_who_is_looking(call, keeper):
    sources = (*APP.glob("pages/*.py"), *APP.glob("riskcore/ui/**/*.py"))
    assert [path.name for path in sources if re.search(call, path.read_text())] == [keeper]
