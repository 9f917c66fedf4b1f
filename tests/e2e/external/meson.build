test(
  'external-services', python, args: ['-m', 'e2e.external.external_test', programs[0].full_path()],
  env: python_path, depends: programs[0], priority: 1, timeout: 900,
)
