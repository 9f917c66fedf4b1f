suites += {'engine': {
  'sources': files('callers_test.cpp', 'concurrency_test.cpp', 'failures_test.cpp', 'health_test.cpp',
                   'instances_test.cpp', 'maintenance_test.cpp', 'removals_test.cpp', 'reporter_test.cpp', 'requests_test.cpp', 'roles_test.cpp',
                   'second_opinion_test.cpp'),
  'dependencies': [runtime_dep, mocks_dep, support_dep],
}}
