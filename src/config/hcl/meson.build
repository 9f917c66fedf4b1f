hcl_needs = [model_dep, mpfr, utf8proc]
hcl_lib = static_library(
  'hcl',
  files(
    # Source text and diagnostics.
    'diagnostic.cpp', 'source.cpp', 'unicode.cpp',
    # Values.
    'convert.cpp', 'number.cpp', 'type.cpp', 'value.cpp', 'value_text.cpp',
    # Parsing.
    'data.cpp', 'parse.cpp', 'parse_body.cpp', 'parse_expression.cpp', 'parse_hcl1.cpp', 'parse_json.cpp',
    'parse_template.cpp', 'scanner.cpp',
    # Evaluation.
    'budget.cpp', 'evaluate_loops.cpp', 'evaluate_operators.cpp', 'evaluate_references.cpp', 'evaluator.cpp',
    'function.cpp', 'read_type.cpp', 'scope.cpp',
    # The interface for the job and definition readers.
    'body.cpp', 'body_members.cpp', 'evaluated_body.cpp', 'expression.cpp',
  ),
  dependencies: hcl_needs,
)
hcl_dep = declare_dependency(link_with: hcl_lib, dependencies: hcl_needs)
