runtime_needs = [engine_dep, catalog_dep, probe_dep, prometheus, spdlog, threads]
runtime_lib = static_library(
  'runtime',
  files('dispatcher.cpp', 'early_list.cpp', 'engine_threads.cpp', 'event_log.cpp', 'event_queue.cpp', 'metrics.cpp', 'names.cpp', 'one_shot.cpp', 'probe_thread.cpp', 'reconciler.cpp',
        'syncer.cpp'),
  dependencies: runtime_needs,
)
runtime_dep = declare_dependency(link_with: runtime_lib, dependencies: runtime_needs)
