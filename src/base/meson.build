base_needs = [base, utf8proc, libcrypto]
base_lib = static_library(
  'base',
  files('duration.cpp', 'encodings.cpp', 'host_port.cpp', 'http_url.cpp', 'interfaces.cpp', 'redaction.cpp',
        'signal_names.cpp', 'text.cpp'),
  dependencies: base_needs,
)
base_dep = declare_dependency(link_with: base_lib, dependencies: base_needs)

# The library that reads jobs needs none of these, so they are apart.
posix_lib = static_library(
  'posix',
  files('line_writer.cpp', 'posix.cpp', 'process.cpp'),
  dependencies: [base_dep, threads],
)
posix_dep = declare_dependency(link_with: posix_lib, dependencies: [base_dep, threads])
