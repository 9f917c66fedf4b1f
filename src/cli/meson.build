cli_dep = base
