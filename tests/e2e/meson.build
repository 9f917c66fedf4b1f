suites += {'e2e-run': {
  'sources': files('exec_terminal_test.cpp', 'exec_test.cpp', 'run_agent_test.cpp', 'run_files_test.cpp', 'run_stage.cpp'),
  'dependencies': [sidecar_dep, consul_dep, support_dep],
  'runs': [consul_sync_program],
}}
