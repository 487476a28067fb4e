"""Errors and coroutines: what follows from the calls that lead to them."""
