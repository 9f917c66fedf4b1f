suites += {'runtime': {
  'sources': files('embedding_test.cpp', 'event_log_test.cpp', 'examples_test.cpp', 'one_shot_test.cpp', 'syncer_on_consul_test.cpp',
                   'syncer_probes_test.cpp', 'syncer_threads_test.cpp'),
  'dependencies': [runtime_dep, consul_dep, mocks_dep, support_dep],
}}
