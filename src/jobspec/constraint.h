#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fields/fields.h"
#include "jobspec/node.h"

namespace consul_sync::jobspec {

/// Each side is a literal, or one whole reference to a fact of the node.
struct Constraint {
  std::string attribute{};
  std::string relation{};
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
