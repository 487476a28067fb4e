def case_a_generator_expression_that_assigns() -> object:
    last = 0
    items = ((last := n) for n in [1, 2])
    return list(items), last
