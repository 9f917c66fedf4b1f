hcl_dep = base
