suites += {'sync': {
  'sources': files('syncer_on_consul_test.cpp', 'syncer_threads_test.cpp'),
  'dependencies': [sync_dep, consul_dep, support_dep],
}}
