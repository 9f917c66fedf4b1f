target_needs = [plan_dep, threads]
target_lib = static_library(
  'target',
  files('errors.cpp', 'target.cpp'),
  files('agent/agent_target.cpp', 'agent/deregister.cpp', 'agent/drift_watch.cpp', 'agent/node.cpp', 'agent/register.cpp'),
  dependencies: target_needs,
)
target_dep = declare_dependency(link_with: target_lib, dependencies: target_needs)

# Only this target needs the HTTP client, so it is apart.
catalog_needs = [target_dep, consul_dep, posix_dep]
catalog_lib = static_library(
  'catalog',
  files('catalog/catalog_target.cpp', 'catalog/election.cpp', 'catalog/export.cpp', 'catalog/known_entries.cpp',
        'catalog/note_exchange.cpp', 'catalog/note_format.cpp', 'catalog/operations.cpp',
        'catalog/transactions.cpp', 'catalog/writer_lock.cpp'),
  dependencies: catalog_needs,
)
catalog_dep = declare_dependency(link_with: catalog_lib, dependencies: catalog_needs)
