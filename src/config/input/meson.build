input_needs = [jobspec_dep, definition_dep]
input_lib = static_library(
  'input', files('flag_targets.cpp', 'flags.cpp', 'input.cpp', 'job.cpp', 'parse.cpp'),
  dependencies: input_needs,
)
input_dep = declare_dependency(link_with: input_lib, dependencies: input_needs)
