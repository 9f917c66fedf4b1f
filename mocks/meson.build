mocks_base = declare_dependency(include_directories: '.', dependencies: [model_dep, threads])

# Apart from the rest, because the tests' stub servers use it too.
mocks_http_lib = static_library(
  'mocks-http', files('http/connection.cpp', 'http/server.cpp'),
  dependencies: [mocks_base, httplib, openssl],
)
mocks_http_dep = declare_dependency(link_with: mocks_http_lib, dependencies: [mocks_base, httplib, openssl])

mocks_dep = mocks_http_dep
