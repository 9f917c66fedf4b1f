jobspec_dep = base
