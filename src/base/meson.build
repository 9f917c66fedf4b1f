base_needs = [base, utf8proc]
base_lib = static_library(
  'base',
  files('duration.cpp', 'host_port.cpp', 'text.cpp'),
  dependencies: base_needs,
)
base_dep = declare_dependency(link_with: base_lib, dependencies: base_needs)
