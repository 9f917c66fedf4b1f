# This test mostly waits, so it is started early and runs beside the others.
test(
  'upgrade', python, args: ['-m', 'upgrade.upgrade_test', programs[0].full_path()],
  env: python_path, depends: programs[0], priority: 1, timeout: 900,
)
