probe_needs = [model_dep, posix_dep]
probe_lib = static_library(
  'probe',
  files('probe_scheduler.cpp'),
  files('script/script_prober.cpp'),
  dependencies: probe_needs,
)
probe_dep = declare_dependency(link_with: probe_lib, dependencies: probe_needs)
