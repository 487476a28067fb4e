"""Hold a million small records."""


class Record:
    def __init__(self, id, weight, active):
        self.id = id
        self.weight = weight
        self.active = active


records = [Record(i, i % 100, i % 3 == 0) for i in range(1, 1_000_001)]
print(len(records), sum(r.id + r.weight for r in records if r.active))
