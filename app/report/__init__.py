"""The HTML report: one self-contained page that a teacher can read, print and pass on."""

from layervote.report.files import write_reports
from layervote.report.page import render_report

__all__ = ["render_report", "write_reports"]
