"""Weak tables, finalizers, dropped coroutines, and the measure of memory."""
