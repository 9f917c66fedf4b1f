# The harness's programs read their flags with this too.
flags_lib = static_library('flags', files('flags.cpp', 'help.cpp'), dependencies: hcl_dep)
flags_dep = declare_dependency(link_with: flags_lib, dependencies: hcl_dep)

version_macro = declare_dependency(compile_args: '-DCONSUL_SYNC_VERSION="@0@"'.format(meson.project_version()))
cli_needs = [version_macro, flags_dep, daemon_dep, docker_dep, serve_dep, runtime_dep, status_dep, consul_dep, input_dep, hcl_dep, spdlog]
cli_lib = static_library(
  'cli',
  files('advice.cpp', 'agent_flags.cpp', 'action_printer.cpp', 'cluster_text.cpp', 'console.cpp', 'container_flags.cpp',
        'declared.cpp', 'fit.cpp', 'input_flags.cpp', 'input_wording.cpp', 'json_output.cpp', 'logger.cpp', 'owner_flags.cpp',
        'plan_text.cpp', 'sync_command.cpp', 'scope_flags.cpp', 'status_inputs.cpp', 'status_text.cpp', 'style.cpp',
        'target_choice.cpp', 'undeclared.cpp', 'wait.cpp', 'wording.cpp'),
  files('apply.cpp', 'export.cpp', 'maint.cpp', 'node.cpp', 'plan.cpp', 'purge.cpp', 'render.cpp', 'status.cpp', 'validate.cpp'),
  files('exec.cpp', 'registrator.cpp', 'run.cpp', 'daemon_flags.cpp', 'service_flags.cpp'),
  files('serve.cpp'),
  dependencies: cli_needs,
)
cli_dep = declare_dependency(link_with: cli_lib, dependencies: cli_needs)

consul_sync_program = executable(
  'consul-sync', 'main.cpp',
  dependencies: cli_dep, install: true,
  link_args: '-Wl,--export-dynamic-symbol=_gnutls_global_init_skip',
)

man_page = custom_target(
  output: 'consul-sync.1',
  command: [find_program('../../scripts/manpage'), consul_sync_program], capture: true,
  depend_files: '../../scripts/help_text.py',
  install: true, install_dir: get_option('mandir') / 'man1',
)

completions = []
foreach shell, path : {
  'bash': ['bash-completion/completions', 'consul-sync.bash'],
  'zsh': ['zsh/vendor-completions', '_consul-sync'],
  'fish': ['fish/vendor_completions.d', 'consul-sync.fish'],
}
  completions += custom_target(
    output: path[1],
    command: [find_program('../../scripts/completions'), shell, consul_sync_program], capture: true,
    depend_files: '../../scripts/help_text.py',
    install: true, install_dir: get_option('datadir') / path[0],
  )
endforeach
