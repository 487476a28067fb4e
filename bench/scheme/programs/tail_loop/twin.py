def sum_of_residues(limit):
    total = 0
    for i in range(limit):
        total += i * i % 7
    return total


print(sum_of_residues(8_000_000))
