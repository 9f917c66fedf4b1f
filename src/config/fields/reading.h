#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "config/hcl/body.h"
#include "config/hcl/bounds.h"
#include "config/hcl/data.h"
#include "config/hcl/diagnostic.h"
#include "consul_sync/types.h"

namespace consul_sync::fields {

/// Text, and where it was written.
struct Text {
  std::string value{};
  hcl::Range range{};

  [[nodiscard]] bool empty() const { return value.empty(); }
};

/// A value in one shape, whatever syntax it came in.
struct Tree {
  using Kind = hcl::Data::Kind;

  Kind kind{Kind::null};
  hcl::Range range{};
  std::string text{};
  std::vector<Tree> children{};
  Text key{};  ///< As a child of an object.
  /// Why it could not be evaluated. That is no error until somebody needs the value.
  Boxed<hcl::Diagnostic> fault{};
};

/// Whose rules of spelling and conversion a file follows.
enum class Dialect {
  hcl,           ///< A job in HCL or HCL's JSON syntax: exact names, HCL's conversions.
  nomad_api,     ///< CamelCase in any case, unknown keys ignored, no conversions.
  nomad_config,  ///< Any case. A number or bool will do for a string.
  consul,        ///< Any case, with or without underscores. No conversions.
};

/// One pass over one file: turns its syntax into trees, and trees into C++ values.
class Reading {
 public:
  enum class Expect { anything, list, map };

  Reading(Dialect spoken, hcl::Diagnostics& sink) : dialect_(spoken), diagnostics_(&sink) {}

  [[nodiscard]] Dialect dialect() const { return dialect_; }
  [[nodiscard]] hcl::Diagnostics& diagnostics() const { return *diagnostics_; }

  /// What is expected lets each item keep its own position.
  Tree tree_of(const hcl::Expression& expression, Expect expect);
  Tree tree_of(const hcl::Body& body, hcl::Range range);
  static Tree tree_of(const hcl::Data& data);

  [[nodiscard]] hcl::Outcome<Text> to_text(const Tree& tree) const;
  [[nodiscard]] hcl::Outcome<int> to_integer(const Tree& tree) const;
  [[nodiscard]] hcl::Outcome<bool> to_flag(const Tree& tree) const;
  [[nodiscard]] hcl::Outcome<Duration> to_duration(const Tree& tree) const;
  [[nodiscard]] hcl::Outcome<std::vector<Text>> to_texts(const Tree& tree) const;
  static hcl::Outcome<hcl::Value> to_value(const Tree& tree);

  /// The tree's own fault, or else that it is not `wanted`.
  static hcl::Diagnostic mismatch(const Tree& tree, std::string_view wanted);

 private:
  [[nodiscard]] bool converts() const {
    return dialect_ == Dialect::hcl || dialect_ == Dialect::nomad_config;
  }
  bool pay_for(hcl::Value::Extent extent);
  Tree tree_of(const hcl::Value& value, hcl::Range range);
  Tree list_of(const hcl::Expression& expression);

  Dialect dialect_;
  hcl::Diagnostics* diagnostics_;
  /// HCL shares a value between its uses, but we copy it for each.
  std::size_t bytes_left_{hcl::limits::evaluation_bytes};
};

}  // namespace consul_sync::fields
