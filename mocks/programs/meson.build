harness_program = {'cpp_args': '-DCONSUL_SYNC_VERSION="@0@"'.format(meson.project_version()), 'install': true}
fake_agent_program = executable(
  'consul-sync-fake-agent', 'fake_agent.cpp', dependencies: [mocks_dep, flags_dep], kwargs: harness_program,
)
conform_program = executable(
  'consul-sync-conform', 'conform.cpp', dependencies: [conform_dep, flags_dep], kwargs: harness_program,
)
sim_program = executable('consul-sync-sim', 'sim.cpp', dependencies: [sim_dep, flags_dep], kwargs: harness_program)
