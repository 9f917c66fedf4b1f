sim_needs = [mocks_dep, runtime_dep, catalog_dep]
sim_lib = static_library(
  'sim',
  files('command_run.cpp', 'convergence.cpp', 'deadlines.cpp', 'declarations.cpp', 'environment.cpp', 'generator.cpp',
        'invariant_checker.cpp', 'invariants.cpp', 'line_reader.cpp', 'process.cpp', 'process_view.cpp', 'request.cpp',
        'roles.cpp', 'runner.cpp', 'scenario_file.cpp', 'simulated_owner.cpp', 'simulation.cpp', 'spec.cpp'),
  files('catalog_judge.cpp', 'catalog_run.cpp'),
  dependencies: sim_needs,
)
sim_dep = declare_dependency(link_with: sim_lib, dependencies: sim_needs)
