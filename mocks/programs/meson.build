fake_agent_program = executable(
  'consul-sync-fake-agent', 'fake_agent.cpp',
  dependencies: [mocks_dep, cli11], install: true,
)
sim_program = executable('consul-sync-sim', 'sim.cpp', dependencies: [sim_dep, cli11], install: true)
