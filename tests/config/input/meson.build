suites += {'input': {
  'sources': files('evaluated_definition_test.cpp', 'files_test.cpp', 'flags_test.cpp', 'golden_test.cpp', 'guesses_test.cpp', 'job_keys_test.cpp', 'link_test.cpp',
                   'node_address_test.cpp', 'node_test.cpp', 'page_test.cpp', 'placement_test.cpp', 'refusals_test.cpp', 'roles_and_nodes_test.cpp', 'validation_test.cpp',
                   'variables_test.cpp', '../../../src/cli/input_wording.cpp'),
  'dependencies': [input_dep, support_dep],
  'runs': [programs[0]],
}}
