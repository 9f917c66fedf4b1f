#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/hcl/body.h"
#include "config/hcl/bounds.h"
#include "config/hcl/data.h"
#include "config/hcl/diagnostic.h"
#include "consul_sync/types.h"

namespace consul_sync::fields {

/// A string, and where it was written.
struct Text {
  std::string value{};
  hcl::Range range{};

  [[nodiscard]] bool empty() const { return value.empty(); }
};

/// A value from HCL2, HCL1 or JSON, in a form that is the same for all three.
struct Tree {
  using Kind = hcl::Data::Kind;

  Kind kind{Kind::null};
  hcl::Range range{};
  std::string text{};
  std::vector<Tree> children{};
  Text key{};  ///< Set if this is a member of an object.
  /// Why the value could not be evaluated. This is reported only if a reader needs the value.
  Boxed<hcl::Diagnostic> fault{};
};

/// The rules by which a file spells its keys and converts its values.
enum class Dialect {
  hcl,               ///< A job in HCL or HCL's JSON syntax: exact names, HCL's conversions.
  nomad_api,         ///< CamelCase in any case, unknown keys ignored, no conversions.
  nomad_config,      ///< Any case. A number or bool will do for a string.
  consul,            ///< Any case, with or without underscores. No conversions.
  consul_evaluated,  ///< The same keys, and HCL's conversions.
};

/// Starts the reference that stands for a string which depends on a variable with no value, as in
/// `${unset.1}`. Only validation reads a file that has such a variable.
inline constexpr std::string_view unset_reference_prefix = "unset.";

/// Turns the syntax of one file into trees, and trees into C++ values.
class ValueReader {
 public:
  enum class Expect { anything, list, map };

  ValueReader(Dialect rules, hcl::Diagnostics& sink) : dialect_(rules), diagnostics_(&sink) {}

  [[nodiscard]] Dialect dialect() const { return dialect_; }
  [[nodiscard]] hcl::Diagnostics& diagnostics() const { return *diagnostics_; }

  /// If a list or a map is expected, each of its items keeps its own position.
  Tree tree_of(const hcl::Expression& expression, Expect expect);
  Tree tree_of(const hcl::Body& body, hcl::Range range);
  static Tree tree_of(const hcl::Data& data);

  [[nodiscard]] hcl::Outcome<Text> to_text(const Tree& tree) const;
  [[nodiscard]] hcl::Outcome<int> to_integer(const Tree& tree) const;
  [[nodiscard]] hcl::Outcome<bool> to_flag(const Tree& tree) const;
  [[nodiscard]] hcl::Outcome<Duration> to_duration(const Tree& tree) const;
  [[nodiscard]] hcl::Outcome<std::vector<Text>> to_texts(const Tree& tree) const;
  static hcl::Outcome<hcl::Value> to_value(const Tree& tree);

  /// Whether the value could not be evaluated only because it depends on a variable with no value.
  [[nodiscard]] bool is_unset(const Tree& tree) const {
    return tree.fault && diagnostics_->ignores(*tree.fault);
  }

  /// Records what a function has read from a file, for `hide`.
  void note_file_text(std::string_view text);
  /// Hides the secret parts of a value in all messages from now on, and with them the text of each file that
  /// they contain, which a probed server may repeat alone.
  void hide(const hcl::Data& data) const;

  /// Returns the tree's own fault if it has one, and otherwise an error that says it is not `wanted`.
  static hcl::Diagnostic mismatch(const Tree& tree, std::string_view wanted);

 private:
  [[nodiscard]] bool converts() const {
    return dialect_ != Dialect::nomad_api && dialect_ != Dialect::consul;
  }
  bool charge(hcl::Value::Extent extent);
  Tree tree_of(const hcl::Value& value, hcl::Range range);
  Tree list_of(const hcl::Expression& expression);

  Dialect dialect_;
  hcl::Diagnostics* diagnostics_;
  std::set<std::string> file_texts_;
  mutable std::size_t unset_strings_{};  ///< Numbers the stand-ins, so that no two are equal.
  /// HCL shares a value between its uses, but a tree is a copy, so trees have a memory limit of their own.
  std::size_t bytes_left_{hcl::limits::evaluation_bytes};
};

}  // namespace consul_sync::fields
