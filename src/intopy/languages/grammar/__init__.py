"""PEG grammars, in the notation of CPython's parser generator."""
