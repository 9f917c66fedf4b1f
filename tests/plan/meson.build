suites += {'plan': {
  'sources': files('check_edits_test.cpp', 'diff_test.cpp', 'field_table_test.cpp', 'health_test.cpp', 'plan_test.cpp'),
  'dependencies': [plan_dep],
}}
