suites += {'probe': {
  'sources': files('probe_test.cpp'),
  'dependencies': [daemon_dep, mocks_dep, support_dep],
}}
