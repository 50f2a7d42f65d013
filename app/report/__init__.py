"""The HTML report: one self-contained page that a teacher can read, print and pass on."""

from .files import write_reports
from .page import render_report

__all__ = ["render_report", "write_reports"]
