suites += {'sim': {
  'sources': files('feature_runs_test.cpp', 'invariants_test.cpp', 'page_test.cpp', 'simulator_test.cpp'),
  'dependencies': [sim_dep, support_dep],
  'runs': programs,
}}
