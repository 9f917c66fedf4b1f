suites += {'daemon': {
  'sources': files('first_health_test.cpp', 'listener_test.cpp'),
  'dependencies': [daemon_dep, mocks_dep, support_dep],
}}
