suites += {'target': {
  'sources': files('contract_test.cpp'),
  'dependencies': [catalog_dep, support_dep],
}}
