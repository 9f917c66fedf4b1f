consul_needs = [model_dep, http_dep, simdjson, threads]
consul_lib = static_library(
  'consul',
  files('catalog_api.cpp', 'catalog_bodies.cpp',
        'client.cpp', 'config.cpp', 'credentials.cpp', 'endpoint.cpp', 'http_agent.cpp', 'replies.cpp',
        'status.cpp'),
  dependencies: consul_needs,
)
consul_dep = declare_dependency(link_with: consul_lib, dependencies: consul_needs)
