suites += {'http': {
  'sources': files('client_test.cpp'),
  'dependencies': [http_dep, support_dep],
}}
