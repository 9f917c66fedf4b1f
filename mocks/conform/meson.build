conform_needs = [mocks_dep, posix_dep]
conform_lib = static_library(
  'conform',
  files('application.cpp', 'baseline.cpp', 'claims.cpp', 'declaration.cpp', 'orphans.cpp', 'registrar.cpp', 'report.cpp',
        'runner.cpp', 'scenarios.cpp', 'test_agent.cpp', 'timeline.cpp', 'trial.cpp'),
  dependencies: conform_needs,
)
conform_dep = declare_dependency(link_with: conform_lib, dependencies: conform_needs)
