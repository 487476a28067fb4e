"""A program whose classes other modules of its package import."""

import sys


def share_script() -> None:
    """Gives the calling module its own name too, so no import runs it a second time."""
    namespace = sys._getframe(1).f_globals
    spec, module = namespace.get("__spec__"), sys.modules.get(namespace["__name__"])
    if spec is not None and module is not None and vars(module) is namespace:
        sys.modules.setdefault(spec.name, module)
