"""Each looks for one pattern in the IR, before inference walks it or afterwards."""
