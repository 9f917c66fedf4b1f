test(
  'serve', python, args: ['-m', 'e2e.serve.serve_test', programs[0].full_path()],
  env: python_path, depends: programs[0], timeout: 900,
)
