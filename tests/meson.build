# Optimising the tests' own code would only double the time to build them.
unoptimised = ['optimization=0']

python = find_program('python3')
python_path = environment()
python_path.set('PYTHONPATH', meson.current_source_dir(), meson.current_source_dir() / 'system')

subdir('support')
subdir('bench')

# Each folder adds `name: {'sources': ..., 'dependencies': ...}`, and gets the program `build/tests/name-test`.
suites = {}
foreach folder : ['base', 'model', 'plan', 'http', 'consul', 'target', 'status', 'engine', 'runtime', 'config', 'source', 'probe', 'daemon',
                  'cli', 'mocks', 'e2e', 'upgrade', 'operations', 'chaos', 'fuzz']
  subdir(folder)
endforeach

foreach name, suite : suites
  program = executable(
    name + '-test', suite['sources'],
    dependencies: [doctest_dep] + suite['dependencies'],
    link_depends: suite.get('runs', []),
    override_options: unoptimised,
  )
  test(name, program, timeout: 900)
endforeach
