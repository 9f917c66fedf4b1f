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
  std::string spelling{};  ///< Of the relation, as written.
  std::string value{};
  hcl::Range range{};
};

/// Why a node does not suit a group.
struct Mismatch {
  std::string constraint{};
  std::string fact{};                  ///< The name of the one that decides, if any does.
  std::optional<std::string> value{};  ///< Unset if the node lacks that fact.
  hcl::Range range{};
};

/// Of the `constraint` blocks in a job, group or task.
std::vector<Constraint> read_constraints(const fields::Fields& parent);

std::optional<Mismatch> first_mismatch(const std::vector<Constraint>& constraints, const Node& node);

}  // namespace consul_sync::jobspec
