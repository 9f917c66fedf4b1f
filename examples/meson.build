# These link the libraries as users get them.
executable('embed', 'embed.cpp', dependencies: installed['consul-sync'])
node_agent = executable(
  'node-agent', files('node_agent/main.cpp', 'node_agent/node_agent.cpp', 'node_agent/pid_files.cpp'),
  dependencies: [installed['consul-sync'], installed['consul-sync-jobspec']],
)
test(
  'node-agents', python, args: ['-m', 'e2e.serve.node_agents_test', programs[0].full_path()],
  env: python_path, depends: [programs[0], node_agent], timeout: 900,
)
test(
  'examples',
  executable(
    'examples-test', files('lost_request_test.cpp', 'node_agent/node_agent.cpp', 'node_agent/node_agent_test.cpp'),
    dependencies: [installed['consul-sync-mocks'], doctest_dep],
  ),
)
