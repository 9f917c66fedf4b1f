#pragma once

#include <memory>
#include <utility>

#include "config/hcl/body.h"
#include "config/hcl/data.h"
#include "config/hcl/diagnostic.h"
#include "config/hcl/expression.h"
#include "config/hcl/source.h"

namespace consul_sync::hcl {

/// A parsed file. It owns its syntax and its source, and copies share them.
struct Document {
  Body::Syntax root;
  std::shared_ptr<const Arena> arena;

  [[nodiscard]] Body body(Scope scope) const { return {root, std::move(scope)}; }
};

/// A parsed text that is a single expression, such as the value of a variable.
struct ExpressionDocument {
  const syntax::Node* root;
  std::shared_ptr<const Arena> arena;

  [[nodiscard]] Expression expression(Scope scope) const { return {*root, std::move(scope)}; }
};

// Parsing stops at the first error, because later errors would often be caused by that one.

Outcome<Document> parse_native(const SourcePtr& source);
Outcome<ExpressionDocument> parse_expression(const SourcePtr& source);

enum class JsonStrings { templates, literal };

/// Reads parsed JSON as HCL's JSON form. An error in a string's template is reported only when that string is
/// evaluated.
Outcome<Document> from_json(const DataDocument& json, JsonStrings strings = JsonStrings::templates);

}  // namespace consul_sync::hcl
