serve_needs = [source_dep, runtime_dep, json]
serve_lib = static_library(
  'serve',
  files('declarer.cpp', 'encode.cpp', 'line_reader.cpp', 'methods.cpp', 'params.cpp', 'request.cpp', 'serve_source.cpp'),
  dependencies: serve_needs,
)
serve_dep = declare_dependency(link_with: serve_lib, dependencies: serve_needs)
