sim_needs = [mocks_dep, runtime_dep]
sim_lib = static_library(
  'sim',
  files('convergence.cpp', 'generator.cpp', 'host.cpp', 'intent.cpp', 'line_reader.cpp',
        'referee.cpp', 'runner.cpp', 'script.cpp', 'sight.cpp', 'spec.cpp', 'world.cpp'),
  dependencies: sim_needs,
)
sim_dep = declare_dependency(link_with: sim_lib, dependencies: sim_needs)
