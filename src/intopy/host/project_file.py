"""Finding the nearest pyproject.toml. Every run does, so this imports little."""

import os


def find_project_file(folder: str) -> str | None:
    try:
        folder = os.path.abspath(folder)
    except FileNotFoundError:
        return None  # The current folder has been removed.
    while not os.path.isfile(path := os.path.join(folder, "pyproject.toml")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return path


def may_set(key: str, folder: str = os.curdir) -> bool:
    """Parses no TOML, so it is quick, and can't fail a project that lacks the key."""
    path = find_project_file(folder)
    if path is None or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        # UTF-16 has zeros between the letters.
        text = file.read().translate(None, b"\0 \t\"'")
    # A key starts a line, or follows a dot, a brace or a comma.
    # Any other `#` may be in a string.
    code = b"".join(b"." + line for line in text.splitlines() if line[:1] != b"#")
    keys = code.replace(b"{", b".").replace(b",", b".")
    return b"intopy" in text and f".{key}=".encode() in keys
