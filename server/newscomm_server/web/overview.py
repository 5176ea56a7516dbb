"""The first page: work, failures and boxes."""

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from newscomm_server.delivery.status import status
from newscomm_server.library import jobs
from newscomm_server.library.finding import newest_recordings
from newscomm_server.web.helpers import done, library

pages = Blueprint("overview", __name__)


@pages.get("/")
def show() -> str:
    return render_template("overview.html", status=status(library()), newest=newest_recordings(library(), 8))


@pages.post("/jobs/<int(max=1000000000000):job_id>/retry")
def retry(job_id: int) -> ResponseReturnValue:
    jobs.retry(library(), job_id)
    return done("It will be tried again.", url_for(".show"))
