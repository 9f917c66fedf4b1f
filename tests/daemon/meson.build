suites += {'daemon': {
  'sources': files('background_source_test.cpp', 'file_watch_test.cpp', 'first_health_test.cpp', 'input_files_test.cpp',
                   'instance_test.cpp', 'line_writer_test.cpp', 'listener_test.cpp', 'probe_test.cpp'),
  'dependencies': [daemon_dep, mocks_dep, support_dep],
}}
