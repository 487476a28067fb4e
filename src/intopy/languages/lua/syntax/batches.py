"""How Lua stores a constructor's items.

Kept out of `nodes`, so that data files load without the compiler.
"""

from typing import Final

# Lua stores a constructor's positional items in batches of this size, each over any
# keyed field before it.
ITEM_BATCH: Final = 50
