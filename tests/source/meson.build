suites += {'source': {
  'sources': files('background_source_test.cpp', 'docker/states_test.cpp', 'exec/instance_test.cpp',
                   'files/file_watch_test.cpp', 'files/input_files_test.cpp'),
  'dependencies': [daemon_dep, docker_dep, mocks_dep, support_dep],
}}
