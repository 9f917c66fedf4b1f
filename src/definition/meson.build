definition_dep = base
