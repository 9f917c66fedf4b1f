suites += {'upgrade': {
  'sources': files('upgrade_test.cpp'),
  'dependencies': [cli_fixture_dep],
  'runs': programs,
}}
