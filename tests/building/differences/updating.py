def case_a_variable_that_is_assigned_while_it_is_updated() -> object:
    x = 1
    x += (x := 10)
    return x
