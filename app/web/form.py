"""The endpoint behind the page: a form with a text and files comes in, its report goes out."""

import threading
from functools import partial
from io import BytesIO
from itertools import chain

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse

from layervote.checking import check_in_groups
from layervote.inputs import read_files
from layervote.modeling.detector import Detector
from layervote.report import render_report
from layervote.results import UNREAD, Result
from layervote.training.files import File
from layervote.web.limits import LARGEST_JSON, MOST_CHARACTERS, MOST_TEXTS, within_limits

# Document parsers are not all safe to run in several threads.
_reading = threading.Lock()


async def report(request: Request) -> HTMLResponse:
    async with request.form(max_files=MOST_TEXTS, max_part_size=LARGEST_JSON) as form:
        return HTMLResponse(await run_in_threadpool(_check, form, request.app.state.detector))


def _check(form: FormData, detector: Detector) -> str:
    text, ignore, column = (_field(form, name) for name in ("text", "ignore", "text_column"))
    pasted = [Result("Pasted text", text, UNREAD)] if text.strip() else []
    files = [_in_memory(part) for part in form.getlist("files") if isinstance(part, UploadFile)]
    if not pasted and not files:
        raise HTTPException(400, "Paste a text or choose some files first.")
    with _reading:
        inputs = list(within_limits(chain(pasted, read_files(files, column.strip() or None))))
    groups = check_in_groups(inputs, detector, [ignore])
    return render_report(list(chain.from_iterable(groups)), detector)


def _field(form: FormData, name: str) -> str:
    value = form.get(name, "")
    if not isinstance(value, str) or len(value) > MOST_CHARACTERS:
        raise HTTPException(400, f"`{name}` takes a text of up to {MOST_CHARACTERS:,} characters.")
    return value


def _in_memory(upload: UploadFile) -> File:
    """The name is only ever shown. Nothing is written under it."""
    content = upload.file.read()
    return File(upload.filename or "unnamed", len(content), partial(BytesIO, content))
