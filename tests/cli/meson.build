suites += {'cli': {
  'sources': files('fit_test.cpp', 'flags_test.cpp', 'plan_text_test.cpp'),
  'dependencies': [cli_dep],
}}
