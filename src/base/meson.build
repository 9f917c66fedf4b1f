base_needs = [base, utf8proc, libcrypto]
base_lib = static_library(
  'base',
  files('duration.cpp', 'encodings.cpp', 'host_port.cpp', 'http_url.cpp', 'interfaces.cpp', 'object_splitter.cpp',
        'redaction.cpp', 'signal_names.cpp', 'text.cpp'),
  dependencies: base_needs,
)
base_dep = declare_dependency(link_with: base_lib, dependencies: base_needs)

# These use descriptors, processes or threads, which most folders do without.
posix_lib = static_library(
  'posix',
  files('free_ports.cpp', 'line_writer.cpp', 'posix.cpp', 'process.cpp'),
  dependencies: [base_dep, threads],
)
posix_dep = declare_dependency(link_with: posix_lib, dependencies: [base_dep, threads])
