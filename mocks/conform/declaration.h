#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "consul_sync/workload.h"

namespace consul_sync::mocks::conform {

/// One instance that must be registered. The judge finds it by its name, since its ID is the registrar's
/// choice.
struct Wanted {
  std::string name{};
  // In the baseline of a fixed registrar, these two are left out if they differ from run to run.
  std::optional<std::string> address{};
  std::optional<int> port{};
  Tags tags{};  ///< A registrar may add tags, meta and checks of its own.
  Meta meta{};
  std::size_t checks{1};
  bool must_pass{true};
  bool is_judged{true};  ///< False if the scenario keeps the registrar from registering it.
  Tags former_tags{};    ///< Tags that were declared before, and must be gone.

  void retag(Tags new_tags);
  /// The ID in the definition file.
  [[nodiscard]] std::string id() const { return name + "-1"; }
  /// `index` counts from 0.
  [[nodiscard]] std::string check_url(std::size_t index) const;
};

struct Declaration {
  std::vector<Wanted> services{};
  std::set<std::string> dropped{};  ///< The names that were declared before, and must be gone.

  /// The text of a Consul definition file.
  [[nodiscard]] std::string as_file() const;
  /// One line for the timeline.
  [[nodiscard]] std::string summary() const;
};

/// Returns the texts in quotes, as in `["a", "b"]`.
std::string quoted_list(const std::vector<std::string>& texts);

}  // namespace consul_sync::mocks::conform
