suites += {'daemon': {
  'sources': files('file_watch_test.cpp', 'input_files_test.cpp', 'instance_test.cpp', 'listener_test.cpp',
                   'script_checks_test.cpp'),
  'dependencies': [daemon_dep, support_dep],
}}
