test(
  'roles', python, args: ['-m', 'e2e.roles.roles_test', programs[0].full_path()],
  env: python_path, depends: programs[0], priority: 1, timeout: 900,
)
# Beside the other tests, this shows only that the example works. Run it alone to hold it to its time bound.
test(
  'redis-failover', python,
  args: [files('../../system/redis_failover.py'), '--program', programs[0].full_path(), '--allowance', '60'],
  depends: programs[0], timeout: 900,
)
