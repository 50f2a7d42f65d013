"""Results and messages for a person at a terminal."""

import io
import sys
from collections import Counter
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from layervote.batch.formats import Lines, printable
from layervote.modeling.detection import ERROR, HUMAN, MIXED, TOO_SHORT
from layervote.results import Result

# No red against green, and passages are underlined too, for readers who see no colour.
FLAGGED = "bold magenta"
STYLES = {HUMAN: "", MIXED: "magenta", TOO_SHORT: "dim", ERROR: "yellow"}
PASSAGE, IGNORED = "magenta underline", "dim strike"
# A book would push its own verdict out of the terminal's history.
LONGEST_SHOWN = 50_000


def console(*, stderr: bool) -> Console:
    """One that reads no markup, emoji codes or numbers into what it prints."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


class Screen:
    """Standard output."""

    def start(self, lines: Lines) -> None:
        self._lines = lines
        self._console = console(stderr=False)
        self._is_styled = lines.format == "table" and self._console.is_terminal
        if isinstance(sys.stdout, io.TextIOWrapper):
            encoding = None if sys.stdout.isatty() else "utf-8"  # Windows would use a code page.
            sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
        self._header = lines.header

    def write(self, results: Sequence[Result]) -> None:
        lines = list(map(self._lines.line, results))
        if self._is_styled:
            page = Text().append(self._header, "bold")
            for result, line in zip(results, lines, strict=True):
                page.append(line, STYLES.get(result.detection.verdict, FLAGGED))
            self._console.print(page, end="")
        else:
            print(self._header, *lines, sep="", end="", flush=True)
        self._header = ""

    def show_text(self, result: Result) -> None:
        """A lone text with its machine passages marked."""
        if not self._is_styled or not result.text.strip():
            return
        marked = [(span, PASSAGE) for span in result.detection.spans]
        marked += [(span, IGNORED) for span in result.ignored]
        shown, page, place = result.text[:LONGEST_SHOWN], Text("\n"), 0
        for (start, end), style in [*sorted(marked), ((len(shown), len(shown)), "")]:
            page.append(_printable_lines(shown[place:start]))
            page.append(_printable_lines(shown[start:end]), style)
            place = end
        page.rstrip()
        if len(result.text) > LONGEST_SHOWN:
            page.append("\n[The text goes on. --html shows all of it.]", "dim")
        self._console.print(page, soft_wrap=False)


def summary(verdicts: Counter[str], model: str, fpr: float | None) -> str:
    from layervote.report.wording import false_flag_note

    total = verdicts.total()
    judged = total - verdicts[TOO_SHORT] - verdicts[ERROR]
    counts = {
        "flagged": judged - verdicts[HUMAN],
        "with no evidence found": verdicts[HUMAN],
        "too short": verdicts[TOO_SHORT],
        "not read": verdicts[ERROR],
    }
    listed = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    lines = [f"{total:,} text{'s' * (total != 1)}: {listed}. Model: {printable(model)}."]
    if counts["flagged"]:
        lines.append(f"A flag is not proof. {false_flag_note(judged, fpr)}")
    return "\n".join(lines)


def _printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.replace("\r\n", "\n").replace("\t", " ").split("\n")))
