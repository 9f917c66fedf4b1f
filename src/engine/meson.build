engine_needs = [target_dep]
engine_lib = static_library(
  'engine',
  files('books.cpp', 'events.cpp', 'heartbeats.cpp', 'ledger.cpp', 'mirror.cpp', 'pass_schedule.cpp', 'passes.cpp', 'restart_watch.cpp', 'statuses.cpp', 'ttl_reports.cpp', 'writes.cpp'),
  dependencies: engine_needs,
)
engine_dep = declare_dependency(link_with: engine_lib, dependencies: engine_needs)
