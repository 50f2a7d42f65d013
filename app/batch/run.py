"""Check the call, score the texts and send the results where they were asked for.

What needs the model is imported only after the checks, so that a wrong call is answered at once.
"""

import os
from argparse import Namespace
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import tee
from pathlib import Path

from layervote.batch import checks, terminal
from layervote.batch.formats import Lines, choose_format, printable
from layervote.batch.progress import Meter, Position
from layervote.batch.results_file import ResultsFile, exclusively
from layervote.commands.options import load_detector
from layervote.modeling.cache import digest
from layervote.modeling.detection import ERROR
from layervote.modeling.errors import UsageError
from layervote.results import Result

SOME_UNREAD = 1
# As a shell reports a program that was stopped because its reader, such as `head`, had left.
PIPE_CLOSED = 141
MOST_ERRORS_SHOWN = 20


def run_batch(args: Namespace) -> int:
    try:
        with exclusively(args.output) if args.output else nullcontext():
            return Batch(args).run()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or Python tries again as it exits.
        return PIPE_CLOSED
    except OSError as error:  # A full disk, above all.
        raise UsageError(f"The run had to stop: {printable(str(error))}") from error
    except UsageError as error:  # These quote the names of users' files.
        raise UsageError("\n".join(map(printable, str(error).split("\n")))) from error


class Batch:
    def __init__(self, args: Namespace) -> None:
        self.args = args
        self.messages = terminal.console(stderr=True)
        self.format = choose_format(args.format, args.output)
        self.position = Position(checks.gather_files(args.inputs, args.stdin))
        self.ignore = [checks.read_passage(path) for path in args.ignore]
        self.file = self._check_outputs()
        self.texts = checks.start_reading(self.position.files, args.inputs, args.text_column)
        if self.format.startswith("semeval"):
            self.texts = checks.with_distinct_ids(self.texts)
        self.verdicts: Counter[str] = Counter()

        if self.format == "semeval-c" and self.ignore:
            raise UsageError("--format semeval-c counts every word, so it cannot take --ignore.")
        self.detector = load_detector(args)
        if self.format == "semeval-c":
            self.detector.require_token_scores()
        if self.file:
            self.file.require(model=self.detector.fingerprint)
            if self.file.unfinished and args.html:
                self.texts, done = tee(self.texts)
                self.file.skip_done(done)
                self.file.rewind()
                self._say("Starting again: a report needs more than the finished rows hold.")
            elif self.file.unfinished:
                self.verdicts = self.file.skip_done(self.texts)
                self._say(f"Continuing after the {self.verdicts.total():,} rows in {args.output}.")

    def run(self) -> int:
        from layervote.report import write_reports

        try:
            if self.args.html:
                write_reports(self._results(), self.detector, self.args.html)
            else:
                deque(self._results(), maxlen=0)
        except KeyboardInterrupt:
            if self.file:
                self._say(f"Interrupted. The same command continues {self.args.output}.")
            raise
        if self.file:
            self.file.finish()
        summary = terminal.summary(self.verdicts, self.detector.name, self.detector.fpr)
        self.messages.print(f"\n{summary}", soft_wrap=not self.messages.is_terminal)
        for what, path in (("Results", self.args.output), ("Report", self.args.html)):
            if path:
                self._say(f"{what}: {path}")
        return SOME_UNREAD if self.verdicts[ERROR] else 0

    def _check_outputs(self) -> ResultsFile | None:
        args, files = self.args, self.position.files
        sources = [*(Path(file.name) for file in files), *args.ignore]
        results_file = None
        if args.output:
            checks.check_output(args.output, sources)
            results_file = ResultsFile(args.output, args.overwrite)
            results_file.require(
                input=digest([(Path(file.name).name, file.size) for file in files]),
                format=self.format,
                **{"--text-column": digest(args.text_column), "--ignore": digest(self.ignore)},
            )
        if args.html:
            from layervote.report.files import is_report_folder

            replaces = args.overwrite or bool(results_file and results_file.unfinished)
            is_folder = is_report_folder(args.html)
            checks.check_report(args.html, is_folder, args.output, sources, replaces)
        return results_file

    def _results(self) -> Iterator[Result]:
        """Every result, once it has been written."""
        from layervote.checking import check_in_groups

        screen = terminal.Screen()
        sink = self.file or screen
        sink.start(Lines(self.format, self.detector.labels))
        meter = Meter(self.messages, self.position, self.verdicts.total())
        groups = check_in_groups(
            self.texts, self.detector, self.ignore, explain=bool(self.args.html)
        )
        last, ignored_any = None, bool(self.verdicts)
        while True:
            with meter.waiting():
                group = next(groups, None)
            if group is None:
                break
            sink.write(group)
            meter.advance(len(group))
            for last in group:
                self._count(last)
                ignored_any |= bool(last.ignored)
                yield last
        if last and sink is screen and self.verdicts.total() == 1:
            screen.show_text(last)
        if self.ignore and not ignored_any:
            self._say("No text holds the passage given with --ignore, so nothing was left out.")

    def _count(self, result: Result) -> None:
        self.verdicts[result.detection.verdict] += 1
        is_on_screen = self.format == "table" and not self.file
        if result.error and not is_on_screen:
            if self.verdicts[ERROR] <= MOST_ERRORS_SHOWN:
                self._say(f"Not read: {result.name}: {result.error}")
            elif self.verdicts[ERROR] == MOST_ERRORS_SHOWN + 1:
                self._say("Further inputs that cannot be read are counted, not listed.")

    def _say(self, message: str) -> None:
        self.messages.print(printable(message))
