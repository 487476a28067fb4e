"""Hold a million numbers in one list."""

items = [i * 3 for i in range(1, 1_000_001)]
print(len(items), sum(items))
