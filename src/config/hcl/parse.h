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

/// Likewise for a text that is one expression, such as the value of a flag.
struct ExpressionDocument {
  const syntax::Node* root;
  std::shared_ptr<const Arena> arena;

  [[nodiscard]] Expression expression(Scope scope) const { return {*root, std::move(scope)}; }
};

// Parsing stops at the first error: what follows one is guesswork.

Outcome<Document> parse_native(const SourcePtr& source);
Outcome<ExpressionDocument> parse_expression(const SourcePtr& source);

enum class JsonStrings { templates, literal };

/// Reads parsed JSON as HCL's JSON form. A fault in a string's template shows when that string is evaluated.
Outcome<Document> from_json(const DataDocument& json, JsonStrings strings = JsonStrings::templates);

}  // namespace consul_sync::hcl
