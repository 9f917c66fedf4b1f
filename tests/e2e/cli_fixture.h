#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "support/http.h"
#include "support/ports.h"
#include "support/process.h"
#include "support/real_consul.h"
#include "support/samples.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
/// Names or IDs, compared without regard to order.
using Names = std::multiset<std::string>;

inline constexpr auto program = BUILD_DIR "/consul-sync";

/// Runs the built program in a temporary directory. A test that needs no agent uses this class alone; the
/// program is then given the address of a port where nothing listens.
class CliRunner {
 public:
  CliRunner();

  /// `consul-sync ARGUMENTS`, for a test to adjust before it runs it.
  [[nodiscard]] Command command(Words arguments) const;
  [[nodiscard]] Finished run(Words arguments, const std::string& input = "") const;
  /// Runs the program, and ends the test unless its exit status is 0.
  Finished run_ok(Words arguments) const;
  /// Starts the program and leaves it running.
  [[nodiscard]] std::unique_ptr<Process> start(Words arguments) const;

  // These take a line for bash, which has the program on its PATH.
  [[nodiscard]] Finished shell(const std::string& line) const;
  [[nodiscard]] std::unique_ptr<Process> start_shell(const std::string& line) const;
  /// Returns what the terminal showed: standard output and standard error together.
  [[nodiscard]] std::string on_terminal(const std::string& line) const;

  /// Fetches a page from a daemon that was started with `--listen` and the address in `listen`.
  [[nodiscard]] http::Reply page(const std::string& path) const;
  /// Waits until that daemon's `/readyz` answers 200, and returns whether it did.
  [[nodiscard]] bool wait_until_ready() const;

  TempDir dir;
  std::map<std::string, std::string> env;
  const std::string listen = loopback(free_port());
};

/// Runs the built program against a real Consul agent, through a proxy that records its requests.
class CliFixture : public CliRunner {
 public:
  /// Uses the agent that all tests share, after removing its services and checks.
  CliFixture();
  /// Starts an agent for this test alone, which the test may stop or restart.
  explicit CliFixture(const ConsulOptions& options);

  /// Makes later commands talk straight to the agent, so that they see a stopped agent refuse connections.
  void bypass_proxy();
  /// Removes all services and checks.
  void clear_agent() const;

  // Requests to the agent, which the proxy does not record.
  [[nodiscard]] Json get(const std::string& target) const;
  void put(const std::string& target, const Json& body = {}) const;

  // What the agent holds.
  [[nodiscard]] Json services() const { return get("/v1/agent/services"); }
  [[nodiscard]] Json checks() const { return get("/v1/agent/checks"); }
  [[nodiscard]] Names service_ids() const;
  [[nodiscard]] Names service_names() const;
  [[nodiscard]] Names check_ids() const;
  /// The first service with this name, or an empty value.
  [[nodiscard]] Service service(const std::string& name) const;
  /// The first check with this name or ID, or an empty value.
  [[nodiscard]] CheckState check(const std::string& name) const;
  /// How many passing instances of the service the catalog lists.
  [[nodiscard]] std::size_t passing(const std::string& name) const;
  /// Waits until the agent's services have exactly these names, and returns whether they did.
  [[nodiscard]] bool wait_for_services(const Names& names) const;

  /// As `run_ok`, after resetting the proxy's request counts.
  Finished run_counted(Words arguments);
  /// As `run_ok`, and returns `passing(name)` as it was after each of the program's writes.
  std::vector<std::size_t> passing_after_each_write(const std::string& name, Words arguments);
  /// The kinds of the causes that `status --json` gives for the service with this name.
  [[nodiscard]] Words causes(const std::string& name, Words arguments = {}) const;

 private:
  std::unique_ptr<RealConsul> own_consul_;

 public:
  RealConsul& consul;
  RecordingProxy proxy;
};

/// Waits until the process has written `text` to standard error, and returns whether it did.
[[nodiscard]] bool wait_for_log(const Process& process, const std::string& text);
/// The same for standard output.
[[nodiscard]] bool wait_for_output(const Process& process, const std::string& text);

/// A definition file in JSON with these services.
std::string definitions(const std::vector<Json>& services);
/// A TTL check, for `definitions`, that starts with this status.
Json ttl(const std::string& status);
/// A definition in HCL of one service whose TTL check starts as passing. `more` goes inside its block.
std::string definition(const std::string& name, const std::string& more = "");
/// The job "shop", with a dynamic port "http" and a task whose service "web" has these further lines.
std::string job_with(const std::string& service_lines, const std::string& task = "server");

std::string replaced(std::string text, const std::string& old_text, const std::string& new_text);
std::size_t occurrences(const std::string& text, const std::string& part);

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace consul_sync::testing
