functions_needs = [hcl_dep, re2, libcrypto]
functions_lib = static_library(
  'functions',
  files('collections.cpp', 'control.cpp', 'encodings.cpp', 'files.cpp', 'format.cpp', 'functions.cpp', 'hashes.cpp',
        'maps.cpp', 'networks.cpp', 'numbers.cpp', 'patterns.cpp', 'sets.cpp', 'strings.cpp', 'times.cpp',
        'timestamp.cpp'),
  dependencies: functions_needs,
)
functions_dep = declare_dependency(link_with: functions_lib, dependencies: functions_needs)
