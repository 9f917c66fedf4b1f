daemon_needs = [runtime_dep, input_dep, httplib, json, prometheus, threads]
daemon_lib = static_library(
  'daemon',
  files('child.cpp', 'declarations.cpp', 'drain.cpp', 'file_claims.cpp', 'file_stamp.cpp', 'file_watch.cpp',
        'follow.cpp', 'free_ports.cpp', 'input_files.cpp', 'instance.cpp', 'listener.cpp', 'metrics.cpp',
        'posix.cpp', 'process.cpp', 'report.cpp', 'script_checks.cpp', 'script_run.cpp', 'session.cpp',
        'signals.cpp', 'supervise.cpp', 'systemd.cpp', 'timed_stream.cpp'),
  dependencies: daemon_needs,
)
daemon_dep = declare_dependency(link_with: daemon_lib, dependencies: daemon_needs)
