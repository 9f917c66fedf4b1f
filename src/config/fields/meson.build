fields_needs = [hcl_dep, model_dep]
fields_lib = static_library(
  'fields', files('fields.cpp', 'file.cpp', 'layout.cpp', 'mesh.cpp', 'ranges.cpp', 'value_reader.cpp'),
  dependencies: fields_needs,
)
fields_dep = declare_dependency(link_with: fields_lib, dependencies: fields_needs)
