from threading import Thread

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from newscomm_server.web.app import create_app
from tests.browser import chromium


@pytest.fixture
def client(server):
    return create_app(server.home).test_client()


@pytest.fixture
def console(server):
    """Opens a page of the console alone, with no daemon to work on what a test has stocked."""
    expect.set_options(timeout=60_000)
    web = make_server("127.0.0.1", 0, create_app(server.home), threaded=True)
    Thread(target=web.serve_forever, args=[0.05]).start()
    errors = []

    def new_page(**options):
        page = browser.new_page(base_url=f"http://127.0.0.1:{web.port}", **options)
        page.on("pageerror", lambda error: errors.append(error))
        return page

    try:
        with chromium() as browser:
            yield new_page
    finally:
        web.shutdown()
        web.server_close()
    assert errors == []
