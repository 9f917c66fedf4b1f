suites += {'definition': {
  'sources': files('definition_test.cpp', 'public_test.cpp'),
  'dependencies': [input_dep, support_dep],
}}
