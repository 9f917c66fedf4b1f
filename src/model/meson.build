model_dep = base
