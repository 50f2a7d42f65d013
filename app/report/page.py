"""Fill the report's template."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from datetime import date

import regex
from jinja2 import Environment, PackageLoader, StrictUndefined

from layervote.modeling.detection import UNJUDGED
from layervote.modeling.detector import Detector
from layervote.report.marking import bars, stretches
from layervote.report.wording import VERDICTS, describe, false_flag_note
from layervote.results import Result

# Characters that a page cannot hold, or shows as nothing.
UNPRINTABLE = regex.compile(r"[[\p{Cc}\p{Cs}]--\s]", regex.V1)
# In a name, these could make `cod.exe` read as `exe.doc`, or one writer's name as another's.
REORDERING = regex.compile(r"[\u202a-\u202e\u2066-\u2069]")

TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(bars=bars, stretches=stretches, describe=describe, UNJUDGED=UNJUDGED)
TEMPLATES.filters["unreordered"] = lambda name: REORDERING.sub("", name)


def render_report(results: Sequence[Result], detector: Detector) -> str:
    """One page that needs no other file and no network."""
    counts = Counter(result.detection.verdict for result in results)
    judged = len(results) - sum(counts[verdict] for verdict in UNJUDGED)
    order = [*sorted(counts.keys() - VERDICTS.keys()), *VERDICTS]
    script = TEMPLATES.get_template("sort.js").render()
    page = TEMPLATES.get_template("report.html").render(
        results=results,
        counts={verdict: counts[verdict] for verdict in order if counts[verdict]},
        order=order,
        detector=detector,
        false_flags=false_flag_note(judged, detector.fpr),
        today=date.today(),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return UNPRINTABLE.sub("\ufffd", page)
