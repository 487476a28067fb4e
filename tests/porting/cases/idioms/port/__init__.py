if not __debug__:
    raise ImportError("this package needs its assertions, which -O drops")
