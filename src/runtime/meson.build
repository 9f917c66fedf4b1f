runtime_needs = [engine_dep, target_dep, spdlog, threads]
runtime_lib = static_library(
  'runtime',
  files('apply.cpp', 'dispatcher.cpp', 'drift_watch.cpp', 'event_log.cpp', 'reconciler.cpp', 'syncer.cpp'),
  dependencies: runtime_needs,
)
runtime_dep = declare_dependency(link_with: runtime_lib, dependencies: runtime_needs)
