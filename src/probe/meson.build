# The library itself is loaded by the first probe.
libcurl_headers = dependency('libcurl', version: '>=7.87').partial_dependency(compile_args: true, includes: true)
probe_needs = [consul_dep, posix_dep, libcurl_headers]
probe_lib = static_library(
  'probe',
  files('probe_job.cpp', 'probe_scheduler.cpp'),
  files(
    'network/grpc_health.cpp', 'network/grpc_probe.cpp', 'network/http_probe.cpp', 'network/libcurl.cpp',
    'network/network_prober.cpp', 'network/proxy_variables.cpp', 'network/reply_head.cpp', 'network/resolver.cpp',
    'network/tcp_probe.cpp', 'network/tls_files.cpp', 'network/transfer.cpp', 'network/transfer_loop.cpp',
    'network/transfer_probe.cpp', 'script/script_prober.cpp',
  ),
  dependencies: probe_needs,
)
probe_dep = declare_dependency(link_with: probe_lib, dependencies: probe_needs)
