"""What a translated name list imports."""

from typing import TypeAlias

NameList: TypeAlias = list["str | NameList"]


def show(value: NameList) -> None:
    import json

    print(json.dumps(value))
