plan_lib = static_library(
  'plan',
  files('action.cpp', 'conflict.cpp', 'diff.cpp', 'field_changes.cpp', 'health.cpp', 'observed.cpp', 'ownership.cpp', 'plan.cpp'),
  dependencies: model_dep,
)
plan_dep = declare_dependency(link_with: plan_lib, dependencies: model_dep)
