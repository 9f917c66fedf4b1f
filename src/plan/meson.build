plan_dep = base
