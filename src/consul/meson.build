consul_needs = [model_dep, httplib, openssl, simdjson, threads]
consul_lib = static_library(
  'consul',
  files('catalog_api.cpp', 'catalog_bodies.cpp',
        'client.cpp', 'config.cpp', 'credentials.cpp', 'endpoint.cpp', 'http.cpp', 'http_agent.cpp', 'replies.cpp',
        'status.cpp', 'tls.cpp', 'watchdog.cpp'),
  dependencies: consul_needs,
  # Meson 1.0 looks for one object too many in a library that has exactly unity_size files.
  override_options: ['unity_size=16'],
)
consul_dep = declare_dependency(link_with: consul_lib, dependencies: consul_needs)
