engine_needs = [target_dep]
engine_lib = static_library(
  'engine',
  files('desired_state.cpp', 'events.cpp', 'in_flight.cpp', 'list_freshness.cpp',
        'list_schedule.cpp', 'reap_watch.cpp', 'report_queue.cpp', 'reporter.cpp', 'request_keys.cpp', 'restart_watch.cpp',
        'role_tracker.cpp', 'second_opinion.cpp', 'service_record.cpp', 'service_records.cpp',
        'takeover_guard.cpp', 'target_health.cpp', 'work.cpp', 'work_queue.cpp'),
  files('engine.cpp', 'engine_declarations.cpp', 'engine_election.cpp', 'engine_lists.cpp', 'engine_reports.cpp',
        'engine_status.cpp', 'engine_writes.cpp'),
  dependencies: engine_needs,
)
engine_dep = declare_dependency(link_with: engine_lib, dependencies: engine_needs)
