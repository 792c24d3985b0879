import pytest

from tests.browser.dashboard import chromium, serving


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def address(browser, home):
    with serving(home) as url:
        yield url
