model_needs = [base, json, xxhash, utf8proc]
model_lib = static_library(
  'model',
  files('body.cpp', 'canonical_json.cpp', 'claims.cpp', 'duration.cpp', 'ids.cpp', 'marks.cpp', 'registration.cpp',
        'text.cpp', 'validate.cpp', 'words.cpp'),
  dependencies: model_needs,
)
model_dep = declare_dependency(link_with: model_lib, dependencies: model_needs)
