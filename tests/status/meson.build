suites += {'status': {
  'sources': files('causes_test.cpp', 'diagnose_test.cpp'),
  'dependencies': [status_dep],
}}
