cli_needs = [sync_dep, consul_dep, input_dep, hcl_dep, spdlog]
cli_lib = static_library(
  'cli',
  files('agent_flags.cpp', 'console.cpp', 'declared.cpp', 'fit.cpp', 'flags.cpp', 'help.cpp', 'input_flags.cpp',
        'json_output.cpp', 'logger.cpp', 'owner_flags.cpp', 'style.cpp'),
  files('node.cpp', 'render.cpp'),
  dependencies: cli_needs,
)
cli_dep = declare_dependency(link_with: cli_lib, dependencies: cli_needs)

consul_sync_program = executable(
  'consul-sync', 'main.cpp',
  cpp_args: '-DCONSUL_SYNC_VERSION="@0@"'.format(meson.project_version()),
  dependencies: cli_dep, install: true,
)
