input_dep = base
