http_needs = [posix_dep, httplib, openssl]
http_lib = static_library(
  'http', files('bounded_stream.cpp', 'endpoint.cpp', 'http_client.cpp', 'tls.cpp'),
  dependencies: http_needs,
)
http_dep = declare_dependency(link_with: http_lib, dependencies: http_needs)
