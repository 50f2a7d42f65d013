"""The web page and the HTTP API. They need the `serve` extra."""

from layervote.web.server import create_app, serve

__all__ = ["create_app", "serve"]
