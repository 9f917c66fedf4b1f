suites += {'base': {
  'sources': files('host_port_test.cpp', 'http_url_test.cpp', 'text_test.cpp'),
  'dependencies': [model_dep],
}}
