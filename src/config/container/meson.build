container_needs = [fields_dep, functions_dep, re2]
container_lib = static_library(
  'container',
  files('checks.cpp', 'container.cpp', 'credentials.cpp', 'endpoints.cpp', 'keys.cpp', 'roles.cpp', 'services.cpp'),
  dependencies: container_needs,
)
container_dep = declare_dependency(link_with: container_lib, dependencies: container_needs)
