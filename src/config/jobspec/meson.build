jobspec_needs = [fields_dep, functions_dep, posix_dep, re2]
jobspec_lib = static_library(
  'jobspec',
  files('constraint.cpp', 'feasibility.cpp', 'host_network.cpp', 'job.cpp', 'job_file.cpp', 'node.cpp',
        'place.cpp', 'read_connect.cpp', 'read_job.cpp', 'read_service.cpp', 'render_connect.cpp', 'render_service.cpp',
        'rules.cpp', 'runtime.cpp', 'site.cpp', 'stop.cpp', 'task.cpp', 'unsupported.cpp', 'url.cpp', 'variables.cpp',
        'versions.cpp', 'wording.cpp'),
  dependencies: jobspec_needs,
)
jobspec_dep = declare_dependency(link_with: jobspec_lib, dependencies: jobspec_needs)
