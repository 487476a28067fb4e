"""What every state's `package` table holds. `open_package` adds the rest."""

from intopy.runtime.lua.library.packages import CONFIG as config
from intopy.runtime.lua.library.packages import loadlib, searchpath

__all__ = ["config", "loadlib", "searchpath"]
