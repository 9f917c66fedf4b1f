# This test mostly waits, so it is started early and runs beside the others.
test(
  'vm-guide', python, args: ['-m', 'operations.guide_test', programs[0].full_path()],
  env: python_path, depends: programs[0], priority: 1, timeout: 900,
)
test(
  'readme', python, args: ['-m', 'operations.readme_test', programs[0].full_path()],
  env: python_path, depends: programs, timeout: 900,
)
test(
  'shipped-files', python, args: ['-m', 'operations.files_test', meson.project_build_root() / 'src/cli'],
  env: python_path, depends: completions, timeout: 900,
)
