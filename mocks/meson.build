mocks_base = declare_dependency(include_directories: '.', dependencies: [model_dep, threads])

# This is a library of its own, because the tests' stub servers use it too.
mocks_http_lib = static_library(
  'mocks-http', files('http/client.cpp', 'http/connection.cpp', 'http/server.cpp'),
  dependencies: [mocks_base, httplib, openssl],
)
mocks_http_dep = declare_dependency(link_with: mocks_http_lib, dependencies: [mocks_base, httplib, openssl])

mocks_needs = [mocks_http_dep, consul_dep, re2]
mocks_lib = static_library(
  'mocks',
  files('agent/acl.cpp', 'agent/admission.cpp', 'agent/api.cpp', 'agent/catalog.cpp', 'agent/core.cpp',
        'agent/fake_agent.cpp', 'agent/held_check.cpp', 'agent/in_process.cpp', 'agent/local_state.cpp',
        'agent/central_config.cpp', 'agent/mesh_admission.cpp', 'agent/router.cpp',
        'front/control.cpp', 'front/decode.cpp', 'front/encode.cpp', 'front/fake_server.cpp', 'front/filter.cpp',
        'front/catalog_reads.cpp', 'front/logging.cpp', 'front/reads.cpp', 'front/routes.cpp', 'front/writes.cpp'),
  files('servers/body.cpp', 'servers/datacenter.cpp', 'servers/locks.cpp', 'servers/store.cpp', 'servers/transaction.cpp'),
  dependencies: mocks_needs,
)
mocks_dep = declare_dependency(link_with: mocks_lib, dependencies: mocks_needs)

subdir('conform')
subdir('sim')
