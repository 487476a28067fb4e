"""Write a server log, then take it apart with patterns."""

import re
import sys
from collections import defaultdict

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 120000
METHODS = ["GET", "POST", "GET", "PUT"]
PAGES = ["index", "user%20list", "search", "cart%2Fitems", "help"]
ENTRY = re.compile(r'([\d.]+) \[.*?\] "([A-Z]+) /([^?]*)\?(\S*)" (\d+) (\S+)$')
PARAMETER = re.compile(r"(\w+)=(\w+)")
ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
LAST_NUMBER = re.compile(r"\d+$")


def entry(i):
    language = "fr" if i % 3 == 0 else "en"
    status = 404 if i % 11 == 0 else 200
    return (
        f"10.0.{i % 7}.{i % 251} [{i // 60 % 24:02}:{i % 60:02}] "
        f'"{METHODS[i % 4]} /{PAGES[i % 5]}?id={i * 31 % 997}&lang={language}" '
        f"{status} {i % 400 / 8:.2f}"
    )


def unescape(s):
    return ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), s)


def main():
    log = "\n".join([entry(i) for i in range(1, SIZE + 1)])
    counts, seconds, missing = defaultdict(int), 0, ""
    for line in log.splitlines():
        host, method, page, query, status, time = ENTRY.match(line).groups()
        parameters = dict(PARAMETER.findall(query))
        counts[f"{method.lower()} {unescape(page)} {parameters['lang']}"] += 1
        seconds += float(time)
        if status == "404" and ".3." in host:
            missing += LAST_NUMBER.sub("x", host) + ";"
    for key, count in sorted(counts.items()):
        print(f"{key:24}{count:6}")
    print(f"{seconds:.2f} seconds, {len(log)} bytes, {len(missing)}")


main()
