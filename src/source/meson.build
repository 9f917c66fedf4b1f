source_needs = [input_dep, consul_dep, posix_dep]
source_lib = static_library(
  'source',
  files('agent_node.cpp', 'background_source.cpp', 'declaration.cpp', 'snapshot.cpp', 'source_set.cpp'),
  files('files/file_linker.cpp', 'files/file_source.cpp', 'files/file_stamp.cpp', 'files/file_watch.cpp',
        'files/input_files.cpp'),
  files('exec/exec_source.cpp', 'exec/instance.cpp'),
  dependencies: source_needs,
)
source_dep = declare_dependency(link_with: source_lib, dependencies: source_needs)

subdir('docker')
subdir('serve')
