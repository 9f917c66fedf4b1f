# These link the libraries as users get them.
executable('embed', 'embed.cpp', dependencies: installed['consul-sync'])
executable(
  'node-agent', files('node_agent/main.cpp', 'node_agent/node_agent.cpp'),
  dependencies: installed['consul-sync'],
)
test(
  'examples',
  executable(
    'examples-test', files('lost_request_test.cpp', 'node_agent/node_agent.cpp', 'node_agent/node_agent_test.cpp'),
    dependencies: [installed['consul-sync-mocks'], doctest_dep],
  ),
)
