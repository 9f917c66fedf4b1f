sync_needs = [plan_dep, spdlog, threads]
sync_lib = static_library(
  'sync',
  files('apply.cpp', 'books.cpp', 'dispatcher.cpp', 'drift_watch.cpp', 'event_log.cpp', 'events.cpp', 'execute.cpp',
        'heartbeats.cpp', 'ledger.cpp', 'mirror.cpp', 'observe.cpp', 'pass_schedule.cpp', 'passes.cpp',
        'reconciler.cpp', 'restart_watch.cpp', 'statuses.cpp', 'syncer.cpp', 'ttl_reports.cpp', 'writes.cpp'),
  dependencies: sync_needs,
)
sync_dep = declare_dependency(link_with: sync_lib, dependencies: sync_needs)
