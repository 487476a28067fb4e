"""Which slots and groups inference has read and changed since it last looked.

They note this themselves, so that no rule of inference has to. It only decides which
functions to walk sooner, and the last walk covers them all.
"""

from typing import Final

READ: Final[set[object]] = set()
CHANGED: Final[set[object]] = set()
