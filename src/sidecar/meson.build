sidecar_needs = [sync_dep, input_dep, httplib, json, prometheus, threads]
sidecar_lib = static_library(
  'sidecar',
  files('child.cpp', 'declarations.cpp', 'drain.cpp', 'file_claims.cpp', 'file_stamp.cpp', 'file_watch.cpp',
        'follow.cpp', 'free_ports.cpp', 'input_files.cpp', 'instance.cpp', 'listener.cpp', 'metrics.cpp',
        'posix.cpp', 'process.cpp', 'report.cpp', 'script_checks.cpp', 'script_run.cpp', 'session.cpp',
        'signals.cpp', 'supervise.cpp', 'systemd.cpp', 'timed_stream.cpp'),
  dependencies: sidecar_needs,
)
sidecar_dep = declare_dependency(link_with: sidecar_lib, dependencies: sidecar_needs)
