def case_rest_of_a_tuple() -> object:
    values: list[object] = [(2, 3)]
    match values[0]:
        case (_, *rest):
            return rest
    return None
