suites += {'hcl': {
  'sources': files('body_test.cpp', 'data_test.cpp', 'diagnostic_test.cpp', 'expression_test.cpp', 'limits_test.cpp',
                   'spec_suite_test.cpp', 'syntax_test.cpp'),
  'dependencies': [hcl_dep],
}}
