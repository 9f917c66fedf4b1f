functions_dep = hcl_dep
