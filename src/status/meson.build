status_lib = static_library(
  'status', files('causes.cpp', 'cluster.cpp', 'diagnose.cpp', 'holders.cpp', 'maintenance.cpp', 'survey.cpp'),
  dependencies: [target_dep, threads],
)
status_dep = declare_dependency(link_with: status_lib, dependencies: [target_dep, threads])
