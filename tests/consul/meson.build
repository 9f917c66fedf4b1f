suites += {'consul': {
  'sources': files('client_test.cpp', 'config_test.cpp', 'real_agent_test.cpp'),
  'dependencies': [consul_dep, support_dep],
}}
