class Meter:
    def read(self) -> int:
        return 1

    def twice(self) -> int:
        return self.read() * 2
