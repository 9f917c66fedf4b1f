suites += {'mocks': {
  'sources': files('catalog_contract_test.cpp', 'contract_test.cpp', 'current_profile_test.cpp',
                   'differential_test.cpp', 'fake_agent_test.cpp', 'fake_program_test.cpp', 'reads_contract_test.cpp',
                   'pages_test.cpp', 'subject.cpp', 'support_test.cpp'),
  'dependencies': [mocks_dep, support_dep],
  'runs': programs,
}}

subdir('conform')
subdir('sim')
