def make_counter():
    count = 0

    def counter():
        nonlocal count
        count += 1
        return count

    return counter


def make_account(balance):
    def deposit(amount):
        nonlocal balance
        balance += amount
        return balance

    return deposit


def run(turns):
    counter, account = make_counter(), make_account(100)
    latest = 0
    for _ in range(turns):
        latest = account(counter())
    return latest


print(run(4_000_000))
