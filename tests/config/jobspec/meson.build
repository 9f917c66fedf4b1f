# The example is built here, against the job library alone, because this suite runs it.
list_services_example = executable(
  'list-services', meson.project_source_root() / 'examples/list_services.cpp',
  dependencies: jobspec_dep,
)
suites += {'jobspec': {
  'sources': files('host_network_test.cpp', 'job_test.cpp', 'url_test.cpp', 'versions_test.cpp'),
  'dependencies': [jobspec_dep, support_dep],
  'runs': [list_services_example],
}}
