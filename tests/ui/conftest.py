import pytest
from streamlit.testing.v1 import AppTest

from riskcore.ui.routes import page_path


@pytest.fixture
def visit():
    """Open a page of the dashboard, as from a link with these query parameters."""

    def visit(page, **link):
        app = AppTest.from_string("from riskcore.ui.shell import run\nrun()", default_timeout=60)
        app.run()
        app.switch_page(str(page_path(page)))
        app.query_params.update(link)
        return app.run()

    return visit
