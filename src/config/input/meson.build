input_needs = [jobspec_dep, definition_dep, container_dep]
input_lib = static_library(
  'input',
  files('batch.cpp', 'clashes.cpp', 'containers.cpp', 'definitions.cpp', 'evaluated_definition.cpp', 'files.cpp',
        'hold_back.cpp', 'input.cpp', 'job.cpp', 'job_names.cpp', 'linking.cpp', 'lint.cpp', 'parse.cpp', 'settings.cpp', 'target_fit.cpp',
        'templates.cpp', 'unrelated.cpp', 'validation.cpp'),
  dependencies: input_needs,
)
input_dep = declare_dependency(link_with: input_lib, dependencies: input_needs)
