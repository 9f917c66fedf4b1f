plan_lib = static_library(
  'plan',
  files('action.cpp', 'check_edits.cpp', 'conflict.cpp', 'daemon_additions.cpp', 'diff.cpp', 'external_nodes.cpp',
        'endpoint_index.cpp', 'field_changes.cpp',
        'fresh_list.cpp', 'health.cpp', 'held_roles.cpp', 'lost_services.cpp', 'maintenance.cpp', 'next_step.cpp', 'observed.cpp', 'own_checks.cpp',
        'ownership.cpp', 'plan.cpp', 'plan_changes.cpp', 'target_cache.cpp'),
  dependencies: model_dep,
)
plan_dep = declare_dependency(link_with: plan_lib, dependencies: model_dep)
