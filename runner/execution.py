"""Run a command: print its result, or one line for its failure, and give the exit status."""

import atexit
import gc
import io
import logging
import os
import sys
from argparse import Namespace

from graphscribe.config.errors import InputError
from graphscribe.config.launch import launched
from graphscribe.utils.files import to_json

log = logging.getLogger(__name__)


def execute(args: Namespace, own_process: bool = False) -> int:
    from graphscribe.runner.signals import Interrupted
    from graphscribe.utils.logs import log_to_console

    def fail(message: object, status: int) -> int:
        log.debug("raised here:", exc_info=True)
        print("error:", " ".join(str(message).splitlines()), file=sys.stderr)
        return status

    if own_process:  # Searching torch's and numba's objects for cycles would add a second.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal can spell Erdős.
        sys.stdout.reconfigure(errors="backslashreplace")
    speaks = launched().rank == 0  # torchrun's other processes report errors alone.
    with log_to_console(args.log_level if speaks else "ERROR"):
        if args.comment:
            log.info("comment: %s", args.comment)
        try:
            result = args.run(args)
            if speaks:
                print(to_json(result.data) if args.json else result.text, flush=True)
        except InputError as error:
            return fail(error, 2)
        except BrokenPipeError:  # As with `| head`. Python would complain again when it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except OSError as error:
            return fail(f"{error.filename}: {error.strerror}" if error.filename else error, 1)
        except (MemoryError, RuntimeError) as error:  # torch's allocators raise the latter.
            if isinstance(error, RuntimeError) and "tried to allocate" not in str(error).lower():
                raise
            return fail("out of memory; use a smaller model or batch, or more passes", 1)
        except Interrupted as stop:
            return fail(stop, 128 + stop.number)
        except KeyboardInterrupt:
            return fail("interrupted", 130)
    return 0
