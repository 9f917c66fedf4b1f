#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "support/ports.h"
#include "support/real_consul.h"
#include "support/samples.h"

namespace consul_sync::testing {

using Words = std::vector<std::string>;
using Names = std::set<std::string>;

inline constexpr auto program = BUILD_DIR "/consul-sync";

/// A real agent, a working directory, and consul-sync running between them.
class Stage {
 public:
  explicit Stage(ConsulOptions options = {}) : consul(std::move(options)) {}

  /// Starts `consul-sync ARGS`, talking to `address`.
  std::unique_ptr<Process> start(Words args) const;
  Command command(Words args) const;

  // What the agent has.
  [[nodiscard]] Names service_ids() const;
  [[nodiscard]] Names service_names() const;
  [[nodiscard]] Names check_ids() const;
  /// The first with this name, or a blank one.
  [[nodiscard]] Service service(const std::string& name) const;
  /// The check with this name or ID, or a blank one.
  [[nodiscard]] CheckState check(const std::string& name) const;
  /// How many instances the catalog offers to those who ask for passing ones.
  [[nodiscard]] std::size_t passing(const std::string& name) const;

  [[nodiscard]] bool comes_to(const Names& names) const;

  /// One of the pages at `listen`.
  [[nodiscard]] http::Reply page(const std::string& path) const {
    return send_request(listen, {.target = path});
  }
  [[nodiscard]] bool becomes_ready() const;

  RealConsul consul;
  TempDir dir;
  std::string address = consul.address();
  std::map<std::string, std::string> env;
  const std::string listen = loopback(free_port());
};

/// A definition of a service with a TTL check that starts out passing. `more` goes inside the block.
std::string definition(const std::string& name, const std::string& more = "");

std::size_t occurrences(const std::string& text, const std::string& words);

/// Waits until the process has written this to standard error, or to standard output.
[[nodiscard]] bool logs(const Process& process, const std::string& words);
[[nodiscard]] bool prints(const Process& process, const std::string& words);

}  // namespace consul_sync::testing
