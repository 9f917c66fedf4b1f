suites += {'functions': {
  'sources': files('errors_test.cpp', 'files_test.cpp', 'values_test.cpp'),
  'dependencies': [functions_dep, support_dep],
}}

# For scripts/compare-expressions.
executable('hcl-evaluate', 'evaluate_main.cpp', dependencies: functions_dep, build_by_default: false)
