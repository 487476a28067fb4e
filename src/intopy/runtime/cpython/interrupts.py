"""Ctrl-C for a thread other than the main one, which alone gets signals."""

from ctypes import c_ulong, py_object, pythonapi


def interrupt_thread(thread: int) -> None:
    """Raises `KeyboardInterrupt` there, at its next step of Python."""
    pythonapi.PyThreadState_SetAsyncExc(c_ulong(thread), py_object(KeyboardInterrupt))
