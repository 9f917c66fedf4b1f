# Optimising the tests' own code would only double the time to build them.
unoptimised = ['optimization=0']

python = find_program('python3')
python_path = environment()
python_path.set('PYTHONPATH', meson.current_source_dir(), meson.current_source_dir() / 'system')

subdir('support')
subdir('bench')

# Each folder adds `name: {'sources': ..., 'dependencies': ...}`, and gets the program `build/tests/name-test`.
suites = {}
foreach folder : ['base', 'model', 'plan', 'status', 'consul', 'runtime', 'hcl', 'functions', 'jobspec', 'definition', 'input',
                  'daemon', 'containers', 'cli', 'mocks', 'sim', 'e2e', 'compat', 'operations', 'roles', 'external',
                  'chaos', 'fuzz']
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
