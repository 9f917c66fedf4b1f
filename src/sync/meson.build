sync_dep = base
