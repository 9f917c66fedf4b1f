doctest_dep = declare_dependency(
  link_with: static_library('doctest-main', 'main.cpp', override_options: unoptimised),
  include_directories: include_directories('..'),
  compile_args: [
    '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS',
    '-DSOURCE_DIR="@0@"'.format(meson.project_source_root()),
    '-DBUILD_DIR="@0@"'.format(meson.project_build_root()),
  ],
  dependencies: [base, threads],
)

support_needs = [doctest_dep, mocks_http_dep]
support_dep = declare_dependency(
  link_with: static_library(
    'support', files('http.cpp', 'pages.cpp', 'ports.cpp', 'process.cpp', 'real_consul.cpp', 'temp_dir.cpp'),
    dependencies: support_needs, override_options: unoptimised,
  ),
  dependencies: support_needs,
)
