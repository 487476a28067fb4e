"""Apart from the tree, which reading and writing data would be slow to import."""

from typing import Final

# Lua stores a constructor's positional items in batches of this size, each over any
# keyed field before it.
ITEM_BATCH: Final = 50
