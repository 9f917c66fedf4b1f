suites += {'container': {
  'sources': files('services_test.cpp'),
  'dependencies': [input_dep],
}}
