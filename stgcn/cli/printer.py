"""Printing results and messages, when whoever reads them may stop at any time, as `head` does."""

import logging
import sys
from contextlib import suppress

from stgcn.errors import WriteError

log = logging.getLogger(__name__)


class Printer:
    """Results on stdout. Once nobody reads them the command ends, unless it `has_more_to_do`: files to write."""

    def __init__(self, has_more_to_do: bool = False) -> None:
        self._has_more_to_do = has_more_to_do
        self._closed = False
        self.failed = False
        """Whether results were lost, rather than not wanted."""

    def say(self, text: str) -> None:
        if self._closed:
            return
        try:
            print(text, flush=True)
        except BrokenPipeError:
            self._closed = True
            if not self._has_more_to_do:
                raise
        except OSError as error:
            self._closed = self.failed = True
            failure = WriteError(f"the results cannot be printed: {error.strerror}")
            if not self._has_more_to_do:
                raise failure from None
            log.error(failure)


class Messages(logging.Handler):
    """One line on stderr for each, with no credentials and nothing that a terminal would obey."""

    def emit(self, record: logging.LogRecord) -> None:
        from stgcn.text import printable, redacted

        prefix = "stgcn: " if record.levelno >= logging.ERROR else ""
        with suppress(OSError):  # the work matters more than a message that nobody reads
            print(prefix + printable(redacted(record.getMessage())), file=sys.stderr, flush=True)
