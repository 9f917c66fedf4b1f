embed_example = executable('embed', 'embed.cpp', dependencies: [sync_dep, consul_dep])
node_agent_example = executable(
  'node-agent', files('node_agent/main.cpp', 'node_agent/node_agent.cpp'),
  dependencies: [sync_dep, consul_dep],
)
test(
  'node-agent-example',
  executable(
    'node-agent-test', files('node_agent/node_agent.cpp', 'node_agent/node_agent_test.cpp'),
    dependencies: [sync_dep, mocks_dep, doctest_dep],
  ),
)
