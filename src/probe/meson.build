probe_needs = [consul_dep, posix_dep]
probe_lib = static_library(
  'probe',
  files('probe_job.cpp', 'probe_scheduler.cpp'),
  files('network/network_prober.cpp', 'network/probe_threads.cpp', 'script/script_prober.cpp'),
  dependencies: probe_needs,
)
probe_dep = declare_dependency(link_with: probe_lib, dependencies: probe_needs)
