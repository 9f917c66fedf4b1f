definition_lib = static_library(
  'definition', files('check.cpp', 'external.cpp', 'proxy.cpp', 'read.cpp', 'role.cpp'),
  dependencies: fields_dep,
)
definition_dep = declare_dependency(link_with: definition_lib, dependencies: fields_dep)
