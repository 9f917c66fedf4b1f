suites += {'sim': {
  'sources': files('page_test.cpp', 'sim_test.cpp'),
  'dependencies': [sim_dep, support_dep],
  'runs': programs,
}}
