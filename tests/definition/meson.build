suites += {'definition': {
  'sources': files('definition_test.cpp'),
  'dependencies': [definition_dep, support_dep],
}}
