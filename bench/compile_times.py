"""For each path on standard input, prints the CPU seconds of two ways to compile it.

`bench.checkouts` runs this script on each checkout's intopy, with an empty cache. So it
uses only the public interface, which other revisions have too.
"""

import signal
import sys
from pathlib import Path
from time import process_time

import intopy
from intopy.lua import LuaRuntime


def main(timeout: int) -> None:
    load = LuaRuntime(full_library=True).eval("function(p) assert(loadfile(p)) end")
    for line in sys.stdin:
        signal.alarm(timeout)
        path = line.removesuffix("\n")
        start = process_time()
        load(path)
        middle = process_time()
        intopy.transpile(Path(path).read_bytes(), library=True)
        end = process_time()
        signal.alarm(0)
        print(middle - start, end - middle, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
