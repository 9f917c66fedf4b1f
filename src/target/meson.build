target_needs = [plan_dep]
target_lib = static_library(
  'target',
  files('errors.cpp', 'target.cpp'),
  files('agent/agent_target.cpp', 'agent/deregister.cpp', 'agent/node.cpp', 'agent/register.cpp'),
  dependencies: target_needs,
)
target_dep = declare_dependency(link_with: target_lib, dependencies: target_needs)
