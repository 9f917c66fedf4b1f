suites += {'target': {
  'sources': files('catalog_test.cpp', 'contract_test.cpp'),
  'dependencies': [catalog_dep, runtime_dep, mocks_dep, support_dep],
}}
