consul_dep = base
