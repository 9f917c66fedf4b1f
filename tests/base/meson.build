suites += {'base': {
  'sources': files('encodings_test.cpp', 'host_port_test.cpp', 'line_writer_test.cpp', 'http_url_test.cpp', 'quiet_thread_test.cpp',
                   'redaction_test.cpp', 'text_test.cpp'),
  'dependencies': [model_dep, posix_dep],
}}
