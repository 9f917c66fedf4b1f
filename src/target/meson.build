target_needs = [plan_dep]
target_lib = static_library(
  'target',
  files('agent/execute.cpp', 'agent/observe.cpp'),
  dependencies: target_needs,
)
target_dep = declare_dependency(link_with: target_lib, dependencies: target_needs)
