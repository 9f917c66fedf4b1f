suites += {'sim': {
  'sources': files('catalog_run_test.cpp', 'invariants_test.cpp', 'page_test.cpp', 'simulator_test.cpp'),
  'dependencies': [sim_dep, support_dep],
  'runs': programs,
}}
