suites += {'model': {
  'sources': files('body_test.cpp', 'canonical_json_test.cpp', 'ids_test.cpp', 'registration_test.cpp',
                   'stored_format_test.cpp', 'validate_test.cpp'),
  'dependencies': [model_dep],
}}
