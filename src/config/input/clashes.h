#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "config/fields/ranges.h"

namespace consul_sync::input {

/// Finds the IDs and names that clash between the files of one validation. The model finds the IDs that clash
/// within one file. The sources of all the ranges must outlive this object.
class Clashes {
 public:
  /// The file that a service or check is in.
  struct Origin {
    std::filesystem::path directory;
    /// Whether it is an agent's configuration. One directory may hold those of several agents.
    bool configures_agent;
  };

  /// Reports an ID that another file in the same directory has, and a name that differs only in case from the
  /// name of any earlier service.
  void add(const Service& service, const fields::ServiceRanges& ranges, const Origin& origin,
           hcl::Diagnostics& diagnostics);
  void add(const Check& check, const fields::CheckRanges& ranges, const Origin& origin,
           hcl::Diagnostics& diagnostics);

 private:
  struct Use {
    std::string spelling;
    hcl::Range range;
    bool configures_agent{};
  };

  /// Returns false if the ID is taken, in this file or in another.
  bool claim(std::string_view kind, const Use& id, const Origin& origin, hcl::Diagnostics& diagnostics);

  // Both maps have IDs and names in lower case, since Consul's catalog and DNS ignore case.
  std::map<std::tuple<std::string, std::string_view, std::string>, Use> ids_;  ///< By directory, kind and ID.
  std::map<std::string, Use> names_;
};

}  // namespace consul_sync::input
