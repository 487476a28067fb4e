"""Prints what each function named `case_...` gives or raises, in the modules named."""

import json
import sys
from importlib import import_module

results = {}
for name in sys.argv[1:]:
    module = import_module(f"{__package__}.{name}")
    for key in [key for key in vars(module) if key.startswith("case_")]:
        try:
            results[f"{name}.{key}"] = ascii(getattr(module, key)())
        except Exception as error:
            print(name, key, repr(error), file=sys.stderr)
            results[f"{name}.{key}"] = f"raises {type(error).__name__}"
print(json.dumps(results))
