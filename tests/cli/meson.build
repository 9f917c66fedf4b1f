suites += {'cli': {
  'sources': files('cluster_text_test.cpp', 'fit_test.cpp', 'flags_test.cpp', 'plan_text_test.cpp'),
  'dependencies': [cli_dep],
}}
