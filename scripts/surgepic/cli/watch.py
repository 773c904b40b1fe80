"""Following a run by Snakemake's log events, while what it and its jobs print goes to a file."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any, Self, TextIO

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from surgepic.cli.display import Display
from surgepic.cli.ending import FailedJob, Outcome, print_failure, print_success

# Not under results/, whose absence tells the workflow that the folder is new.
LOG = ".snakemake/log/%Y-%m-%dT%H%M%S.surgepic.log"
# Snakemake has no events for these, and a user who did not see them would wait in the dark.
PASSED_ON = (NOTHING_TO_BE_DONE_MSG, "Creating conda env", "Pulling ", "Will exit", "Terminating")
GREETING = "Assuming unrestricted shared filesystem"  # which would be the first line, of every run
OUTPUT_BYTES, OUTPUT_LINES = 2**16, 20


class Watch(logging.Filter):
    """Does nothing until a workflow starts, so --dag, --lint and their like print as ever.

    It is a filter because Snakemake removes its logger's handlers, and a logger plugin would have
    to be a package of its own.
    """

    def __init__(self) -> None:
        super().__init__()
        self.succeeded = self.interrupted = False
        self._stack = ExitStack()
        self._lock = threading.RLock()  # jobs log from their own threads
        self._running: dict[int, dict[str, Any]] = {}
        self._run: tuple[Display, Outcome] | None = None

    def __enter__(self) -> Self:
        logger.addFilter(self)
        return self

    def __exit__(self, *_: object) -> bool:
        """Ctrl-C within Snakemake's event loop makes its clean-up fail, which is no news."""
        logger.removeFilter(self)
        self._stack.close()
        if self._run:
            outcome = self._run[1]
            with chdir(outcome.folder):
                if self.succeeded:
                    print_success(outcome)
                else:
                    print_failure(outcome, interrupted=self.interrupted)
        return self.interrupted

    def filter(self, record: logging.LogRecord) -> bool:
        with self._lock:
            if self._run:
                self._follow(record, *self._run)
            elif getattr(record, "event", None) == LogEvent.WORKFLOW_STARTED:
                with suppress(OSError):  # with nowhere to log, the console gets everything
                    self._start()
        return not str(record.msg).startswith(GREETING)

    def _start(self) -> None:
        outcome = Outcome(Path.cwd(), Path(time.strftime(LOG)).resolve(), time.time())
        outcome.log.parent.mkdir(parents=True, exist_ok=True)
        display = Display(self._stack.enter_context(_diverted(outcome.log)))
        self._stack.callback(display.close)
        self._run = display, outcome
        display.say(f"Planning. The full output goes to {outcome.log}")

        def interrupt(number: int, frame: FrameType | None) -> None:
            self.interrupted = True
            signal.default_int_handler(number, frame)

        # A run in the background ignores Ctrl-C, and must go on doing so.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, interrupt)
            self._stack.callback(signal.signal, signal.SIGINT, signal.default_int_handler)

    def _follow(self, record: logging.LogRecord, display: Display, outcome: Outcome) -> None:
        facts, message = vars(record), str(record.msg).strip()
        match facts.get("event"):
            case LogEvent.JOB_INFO | LogEvent.SHELLCMD if self.interrupted:
                raise KeyboardInterrupt  # Snakemake ignores one that comes while it prints
            case LogEvent.RUN_INFO if "stats" in facts:
                display.plan(facts["stats"])
            case LogEvent.JOB_INFO:
                self._running[facts["jobid"]] = facts | {"offset": _size(outcome.log)}
                if earlier := outcome.failed.pop(facts["jobid"], None):
                    display.say(f"Trying again: {earlier.name}")
                display.started(facts["rule_name"])
            case LogEvent.JOB_FINISHED if facts["job_id"] in self._running:
                rule = self._running.pop(facts["job_id"])["rule_name"]
                outcome.finished_rules.add(rule)
                display.finished(rule)
            case LogEvent.JOB_ERROR if facts["jobid"] in self._running:
                job = _failed(self._running.pop(facts["jobid"]), facts, outcome.log)
                outcome.failed[facts["jobid"]] = job
                if not self.interrupted:
                    display.say(f"Failed: {job.name}")
            case LogEvent.JOB_ERROR:
                pass  # Snakemake repeats these as it ends
            case _ if record.levelno >= logging.ERROR:
                outcome.errors.append(message)
            case _ if record.levelno == logging.WARNING:
                outcome.warnings.append(message)
            case _ if message.startswith(PASSED_ON):
                display.say(message)
        if facts.get("event") in (LogEvent.JOB_INFO, LogEvent.JOB_FINISHED):
            display.running(job["rule_name"] for job in self._running.values())


def _failed(start: dict[str, Any], error: dict[str, Any], log: Path) -> FailedJob:
    wildcards = ", ".join(f"{key} {value}" for key, value in start["wildcards"].items())
    name = start["rule_name"] + (f" ({wildcards})" if wildcards else "")
    # An executor says why its job failed. A local job's last words are in our log.
    output = error["rule_msg"] or ""
    with suppress(OSError), log.open("rb") as file:
        file.seek(max(start["offset"], _size(log) - OUTPUT_BYTES))
        lines = file.read().decode(errors="replace").splitlines()
        output = output or "\n".join(lines[-OUTPUT_LINES:])
    return FailedJob(name, list(error["log"]), output)


def _size(log: Path) -> int:
    return log.stat().st_size if log.exists() else 0


@contextmanager
def _diverted(log: Path) -> Iterator[TextIO]:
    """Send both output streams to the log, for child processes too. Yields the console."""
    with log.open("ab") as file, ExitStack() as stack:
        for stream, number in ((sys.stdout, 1), (sys.stderr, 2)):
            stream.flush()
            console = stack.enter_context(os.fdopen(os.dup(number), "w", errors="replace"))
            stack.callback(os.dup2, console.fileno(), number)
            stack.callback(stream.flush)
            os.dup2(file.fileno(), number)
        yield console
