suites += {'mocks': {
  'sources': files('support_test.cpp'),
  'dependencies': [mocks_dep, support_dep, consul_dep],
}}
