"""What Lua 5.5 drops from `math`."""

atan2 = cosh = log10 = pow = sinh = tanh = None
