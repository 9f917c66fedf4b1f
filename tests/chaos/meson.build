test('chaos-judge', python, args: ['-m', 'unittest', 'chaos.judge_test'], env: python_path)

# This test mostly waits, so it is started first and runs beside the others. It is skipped without a consul on
# PATH, or where no private network can be made.
test(
  'chaos', python, args: ['-m', 'chaos', '--seed', '1', '--minutes', '1', '--program', programs[0].full_path()],
  env: python_path, depends: programs[0], priority: 1, timeout: 900,
)
