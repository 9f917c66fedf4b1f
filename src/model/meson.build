model_needs = [base_dep, json, xxhash]
model_lib = static_library(
  'model',
  files('body.cpp', 'canonical_json.cpp', 'canonical_number.cpp', 'claims.cpp', 'describe.cpp', 'external.cpp', 'external_rules.cpp',
        'ids.cpp', 'list_size.cpp',
        'local_probe_rules.cpp', 'marks.cpp', 'roles.cpp',
        'mesh.cpp', 'mesh_rules.cpp', 'registration.cpp', 'reports.cpp', 'secrets.cpp', 'validate.cpp', 'words.cpp'),
  dependencies: model_needs,
)
model_dep = declare_dependency(link_with: model_lib, dependencies: model_needs)
