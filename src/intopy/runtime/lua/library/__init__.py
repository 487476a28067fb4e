"""The implementations of the standard library, whose contents `stdlib` lists."""
