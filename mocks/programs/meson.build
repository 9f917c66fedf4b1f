fake_agent_program = executable(
  'consul-sync-fake-agent', 'fake_agent.cpp',
  dependencies: [mocks_dep, cli11], install: true,
)
