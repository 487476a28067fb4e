"""Name lists, as the registry sees them."""

from typing import Final

from intopy.host.front_end import FrontEnd

LANGUAGE: Final = FrontEnd("namelist")
