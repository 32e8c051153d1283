"""The entry point: messages, exit statuses and signals."""

import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from io import StringIO
from typing import NoReturn

from stgcn import cluster
from stgcn.cli import parser
from stgcn.cli.printer import Messages
from stgcn.errors import StgcnError, UsageError

log = logging.getLogger("stgcn")


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status: 0, 1 when an input failed, 2 on wrong usage, 130 when interrupted."""
    handler = Messages(logging.ERROR if cluster.rank() else logging.INFO)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with redirect_stdout(StringIO() if cluster.rank() else sys.stdout):  # under torchrun, only rank 0 prints
            all_done = _dispatch(vars(parser.build().parse_args(arguments)))
        return 0 if all_done else 1
    except StgcnError as error:
        log.error(error)
        return 2 if isinstance(error, UsageError) else 1
    except BrokenPipeError:  # the reader has had enough, and there are no files to write
        return 0
    except OSError as error:
        log.error(f"{error.filename}: {error.strerror}" if error.filename else error)
        return 1
    except KeyboardInterrupt:
        log.error("interrupted")
        return 130
    finally:
        log.removeHandler(handler)


def _dispatch(options: dict[str, object]) -> bool:
    if options.pop("version", False):
        from importlib.metadata import version

        print(f"stgcn {version('stgcn')}")
        return True
    if not (command := options.pop("command")):
        raise UsageError("choose a command (see 'stgcn --help')")
    from stgcn.cli.commands import COMMANDS

    return COMMANDS[str(command)](**options)


def run(*leading: str) -> NoReturn:
    """The whole process. `leading` words go before the user's own."""
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # its calls here are tiny, and the cores are busy already
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = main([*leading, *sys.argv[1:]])
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # everything is closed; unloading torch is slow, and gloo's threads may abort during it
