#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/fields/fields.h"
#include "config/jobspec/node.h"

namespace consul_sync::jobspec {

/// Nomad's operators. Some have several spellings.
enum class Relation {
  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  regexp,
  version,
  semver,
  contains_all,
  contains_any,
  is_set,
  is_not_set,
  distinct_hosts,
  distinct_property,
};

/// Each side is a literal, or one whole reference to a fact of the node.
struct Constraint {
  std::string attribute{};
  Relation relation{};
  std::string spelling{};  ///< The operator as the job writes it.
  std::string value{};
  hcl::Range range{};
};

/// A constraint that a node does not meet, or may not meet.
struct Mismatch {
  std::string constraint{};
  std::string fact{};                  ///< The name of the node's fact that fails, if there is one.
  std::optional<std::string> value{};  ///< Unset if the node lacks that fact.
  hcl::Range range{};
  bool is_guess{};       ///< The node's true value of that fact is not known.
  bool rules_out{true};  ///< Only a guess can leave the group in.
};

/// Reads the `constraint` blocks of a job, group or task.
std::vector<Constraint> read_constraints(const fields::Fields& parent);

/// Returns nothing if the node is known to meet the constraint.
std::optional<Mismatch> mismatch_of(const Constraint& constraint, const Node& node);

}  // namespace consul_sync::jobspec
