hcl_needs = [model_dep, mpfr, utf8proc]
hcl_lib = static_library(
  'hcl',
  files('body.cpp', 'body_members.cpp', 'budget.cpp', 'convert.cpp', 'data.cpp', 'diagnostic.cpp',
        'evaluate_operators.cpp', 'evaluate_references.cpp', 'evaluator.cpp', 'expression.cpp', 'function.cpp',
        'number.cpp', 'parse.cpp', 'parse_body.cpp', 'parse_expression.cpp', 'parse_hcl1.cpp', 'parse_json.cpp',
        'parse_template.cpp', 'read_type.cpp', 'scanner.cpp', 'scope.cpp', 'source.cpp', 'type.cpp', 'unicode.cpp',
        'value.cpp'),
  dependencies: hcl_needs,
)
hcl_dep = declare_dependency(link_with: hcl_lib, dependencies: hcl_needs)
