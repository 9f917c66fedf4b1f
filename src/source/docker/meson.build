docker_needs = [source_dep, container_dep, consul_dep, runtime_dep]
docker_lib = static_library(
  'docker',
  files('container_states.cpp', 'crash_loops.cpp', 'docker_source.cpp', 'engine_address.cpp', 'engine_client.cpp', 'engine_connection.cpp',
        'event_stream.cpp', 'name_claims.cpp', 'registered.cpp',
        'registrator_cleanup.cpp', 'registrator_leftovers.cpp'),
  dependencies: docker_needs,
)
docker_dep = declare_dependency(link_with: docker_lib, dependencies: docker_needs)
