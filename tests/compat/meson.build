suites += {'compat': {
  'sources': files('command_line_test.cpp', 'harness_test.cpp', 'upgrade_test.cpp'),
  'dependencies': [cli_fixture_dep],
  'runs': programs,
}}

# This one links the libraries as users get them.
suites += {'compat-library': {
  'sources': files('library_calls_test.cpp', 'library_types_test.cpp'),
  'dependencies': [installed['consul-sync-mocks'], installed['consul-sync-jobspec']],
}}
