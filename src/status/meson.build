status_lib = static_library(
  'status',
  files('causes.cpp', 'cluster.cpp', 'diagnose.cpp', 'holders.cpp', 'maintenance.cpp', 'probing.cpp',
        'survey.cpp', 'writers.cpp'),
  dependencies: catalog_dep,
)
status_dep = declare_dependency(link_with: status_lib, dependencies: catalog_dep)
