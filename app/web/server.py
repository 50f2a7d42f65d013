"""Put the page and the endpoints together, and listen."""

import ipaddress
import logging
import socket

import uvicorn
from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.middleware.base import RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, Router

from layervote.modeling.detector import Detector
from layervote.modeling.errors import UsageError
from layervote.web import api, form
from layervote.web.limits import LARGEST_JSON, LARGEST_UPLOAD
from layervote.web.page import mount_page

logger = logging.getLogger(__name__)

# The browser itself then keeps the page from reaching any other host.
CONTENT_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'"


def create_app(detector: Detector, *, local: bool = False) -> FastAPI:
    """The ASGI app. Unless it is `local`, its page tells visitors that their text is uploaded."""
    app = FastAPI(
        routes=[
            Route("/", api.classify, methods=["POST"], max_body_size=LARGEST_JSON),
            Route("/detect", api.detect, methods=["POST"], max_body_size=LARGEST_JSON),
            Route("/report", form.report, methods=["POST"], max_body_size=LARGEST_UPLOAD),
            # Gradio's file, upload and proxy routes lie here, and the page needs none of them.
            Mount("/gradio_api", Router()),
        ],
        exception_handlers={HTTPException: _refuse},
        openapi_url=None,
    )
    app.middleware("http")(_confine)
    app.state.detector = detector
    mount_page(app, local)
    return app


def serve(detector: Detector, host: str = "127.0.0.1", port: int = 7860) -> None:
    """Answer requests until interrupted."""
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        detector.detect("The engine is loaded now, so that the first visitor need not wait.")
        app = create_app(detector, local=ipaddress.ip_address(address).is_loopback)
        shown = f"[{address}]" if ":" in address else address
        logger.info("Open http://%s:%d in a browser. Ctrl+C stops the server.", shown, port)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UsageError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host."
        ) from error


async def _confine(request: Request, answer: RequestResponseEndpoint) -> Response:
    response = await answer(request)
    response.headers["Content-Security-Policy"] = CONTENT_POLICY
    return response


async def _refuse(_: Request, error: HTTPException) -> JSONResponse:
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)
