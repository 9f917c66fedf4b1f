sidecar_dep = base
