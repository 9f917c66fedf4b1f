# This test mostly waits, so it is started first and runs beside the others.
test(
  'conform', python, args: [files('conform_test.py')], env: {'BUILD_DIR': meson.project_build_root()},
  depends: programs, priority: 1, timeout: 900,
)
