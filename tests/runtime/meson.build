suites += {'runtime': {
  'sources': files('callers_test.cpp', 'concurrency_test.cpp', 'event_log_test.cpp', 'examples_test.cpp',
                   'failures_test.cpp', 'health_test.cpp', 'instances_test.cpp', 'one_shot_test.cpp',
                   'removals_test.cpp', 'requests_test.cpp', 'roles_test.cpp',
                   'syncer_on_consul_test.cpp', 'syncer_threads_test.cpp'),
  'dependencies': [runtime_dep, consul_dep, mocks_dep, support_dep],
}}
