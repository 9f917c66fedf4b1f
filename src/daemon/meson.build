daemon_needs = [runtime_dep, source_dep, httplib, json, prometheus, threads]
daemon_lib = static_library(
  'daemon',
  files('child.cpp', 'daemon.cpp', 'declarations.cpp', 'drain.cpp', 'first_health.cpp', 'listener.cpp', 'metrics.cpp',
        'presence.cpp', 'report.cpp', 'run_loop.cpp', 'signals.cpp', 'supervise.cpp', 'systemd.cpp'),
  dependencies: daemon_needs,
)
daemon_dep = declare_dependency(link_with: daemon_lib, dependencies: daemon_needs)
