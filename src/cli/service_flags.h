#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "config/input/input.h"

namespace consul_sync::cli {

/// The flags with which `exec` declares one service and needs no file.
class ServiceFlags {
 public:
  void declare(Flags& flags);

  /// Returns the name of one of these flags that was given, if any was.
  [[nodiscard]] std::optional<std::string> any_given() const;

  /// Returns the service as if a file had declared it. `--address` and `--port` come from `options`.
  [[nodiscard]] Result<input::Loaded> load(const input::Options& options) const;

 private:
  [[nodiscard]] Result<std::vector<Check>> checks_of(const Service& service, const std::string& host) const;

  std::string name_;
  Tags tags_;
  Meta meta_;
  std::optional<int> weight_;
  std::string http_path_;
  std::optional<Duration> ttl_;
  std::optional<Duration> interval_;
  bool no_check_{};
  std::vector<Role> roles_;
  std::optional<Duration> role_interval_;
};

}  // namespace consul_sync::cli
