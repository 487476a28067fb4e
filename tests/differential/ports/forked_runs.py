"""Runs a module as `python -m` does, many times, for less than starting Python costs.

It reads JSON: the module, others to import once beforehand, and each run's arguments.
It writes each run's exit status, output and errors.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module

SECONDS_FOR_A_RUN = 20


def run_as_main(module, arguments):
    """Gives the exit status."""
    sys.argv[1:] = arguments
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else int(bool(ending.code))
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def run_in_child(module, arguments):
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        if (child := os.fork()) == 0:
            status = 1
            try:
                signal.alarm(SECONDS_FOR_A_RUN)
                os.dup2(output.fileno(), 1)
                os.dup2(errors.fileno(), 2)
                status = run_as_main(module, arguments)
                atexit._run_exitfuncs()
                sys.stdout.flush()
                sys.stderr.flush()
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        output.seek(0)
        errors.seek(0)
        return status, output.read().decode("latin-1"), errors.read().decode("latin-1")


def main():
    module, imports, runs = json.load(sys.stdin)
    sys.path[0] = os.getcwd()
    for name in imports:
        # Each run will meet the same failure.
        with suppress(Exception):
            import_module(name)
    # The first run compiles the module for the others.
    sys.dont_write_bytecode = False
    gc.freeze()
    json.dump([run_in_child(module, arguments) for arguments in runs], sys.stdout)


if __name__ == "__main__":
    main()
