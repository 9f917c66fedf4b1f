cli_fixture_needs = [consul_dep, support_dep]
cli_fixture_dep = declare_dependency(
  link_with: static_library('cli-fixture', 'cli_fixture.cpp', dependencies: cli_fixture_needs, override_options: unoptimised),
  dependencies: cli_fixture_needs,
)

suites += {'e2e': {
  'sources': files('access_test.cpp', 'apply_test.cpp', 'deploy_docs_test.cpp', 'docs_test.cpp', 'demo_test.cpp',
                   'failure_test.cpp', 'guesses_test.cpp', 'health_test.cpp', 'maint_test.cpp', 'ownership_test.cpp', 'purge_test.cpp',
                   'status_cluster_test.cpp', 'status_test.cpp', 'usage_test.cpp'),
  'dependencies': [cli_fixture_dep],
  'runs': programs + [man_page],
}}

suites += {'e2e-run': {
  'sources': files('exec_terminal_test.cpp', 'exec_test.cpp', 'removals_test.cpp', 'run_agent_test.cpp', 'run_files_test.cpp',
                   'run_health_test.cpp', 'run_host_test.cpp', 'systemd_test.cpp'),
  'dependencies': [daemon_dep, cli_fixture_dep],
  'runs': programs,
}}

test(
  'addresses', python, args: ['-m', 'e2e.addresses_test', programs[0].full_path()],
  env: python_path, depends: programs[0], timeout: 600,
)

subdir('containers')
subdir('external')
subdir('probes')
subdir('roles')
subdir('serve')
