#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "cli/input_flags.h"
#include "consul_sync/registrar.h"

namespace consul_sync::cli {

/// Decides when a registered service of the owner is removed that none of the given inputs declares. It is
/// for `SyncOptions::removal_of`.
///
/// - One owner may have several files, of which only some are given. A service whose file still lies beside a
///   given file stays, and `say` is called once for that file.
/// - A container that no longer declares a service has stopped, so the service keeps its maintenance mode.
class UndeclaredServices {
 public:
  /// Releases before 0.3.0 did not mark a service with its file. To find that file, the files that were not
  /// given must be read, which a running daemon has no time for.
  enum class Unmarked { find_file, remove };

  /// `owner` is the one that the user gave, if any. A default owner has only the one input.
  UndeclaredServices(const InputFlags& flags, const std::optional<Owner>& owner, Unmarked unmarked,
                     std::function<void(const std::string&)> say);

  Removal operator()(const Service& registered);

 private:
  using Path = std::filesystem::path;

  [[nodiscard]] std::optional<Path> find_beside(const std::string& source) const;
  std::optional<Path> find_declaration(const Service& unmarked);
  [[nodiscard]] std::map<std::string, Path> read_other_files() const;

  InputFlags flags_;
  Owner owner_;
  Unmarked unmarked_;
  std::function<void(const std::string&)> say_;
  std::set<Path> folders_;         // Those of the inputs that are files.
  std::set<std::string> sources_;  // The names of those files.
  std::set<Path> mentioned_;
  std::optional<std::map<std::string, Path>> files_by_service_name_;
};

}  // namespace consul_sync::cli
