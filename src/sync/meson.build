sync_needs = [plan_dep, spdlog, threads]
sync_lib = static_library(
  'sync',
  files('apply.cpp', 'execute.cpp', 'observe.cpp'),
  dependencies: sync_needs,
)
sync_dep = declare_dependency(link_with: sync_lib, dependencies: sync_needs)
