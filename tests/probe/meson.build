suites += {'probe': {
  'sources': files('network_test.cpp', 'probe_test.cpp'),
  'dependencies': [daemon_dep, mocks_dep, support_dep],
}}
