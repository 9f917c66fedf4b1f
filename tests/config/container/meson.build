suites += {'container': {
  'sources': files('deployments_test.cpp', 'labels_test.cpp', 'services_test.cpp'),
  'dependencies': [input_dep],
}}
