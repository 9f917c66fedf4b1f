container_needs = [fields_dep, functions_dep, re2]
container_lib = static_library(
  'container',
  files('check_names.cpp', 'checks.cpp', 'container.cpp', 'credentials.cpp', 'deployment.cpp', 'endpoints.cpp',
        'image_names.cpp', 'keys.cpp', 'port_service.cpp', 'roles.cpp', 'services.cpp', 'size_limit.cpp', 'tags.cpp'),
  dependencies: container_needs,
)
container_dep = declare_dependency(link_with: container_lib, dependencies: container_needs)
