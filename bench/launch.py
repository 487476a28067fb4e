"""Run a command, and write its exit status, CPU seconds and peak memory to a file.

A child's peak memory is never below its parent's size at the fork. This bare
interpreter is smaller than any Python program that is measured.
"""

import os
import signal
import sys

report, seconds, *command = sys.argv[1:]
child = os.fork()
if child == 0:
    signal.alarm(int(seconds))  # The alarm outlives exec.
    try:
        os.execvp(command[0], command)
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror}")
_, status, usage = os.wait4(child, 0)
with open(report, "w") as file:
    cpu = usage.ru_utime + usage.ru_stime
    print(os.waitstatus_to_exitcode(status), cpu, usage.ru_maxrss, file=file)
