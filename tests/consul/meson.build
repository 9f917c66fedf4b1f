suites += {'consul': {
  'sources': files('acceptance_test.cpp', 'client_test.cpp', 'config_test.cpp', 'real_agent_test.cpp'),
  'dependencies': [consul_dep, mocks_dep, runtime_dep, support_dep],
}}
