#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "support/http.h"
#include "support/process.h"
#include "support/real_consul.h"
#include "support/samples.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// A folder to run the built program in. Its agent's address is a port where nothing listens.
class Desk {
 public:
  Desk();

  [[nodiscard]] Finished run(Words arguments, const std::string& input = "") const;
  /// Runs it, and ends the test unless its status is 0.
  Finished ok(Words arguments) const;
  /// A line for bash, with the program on its PATH.
  [[nodiscard]] Finished shell(const std::string& line) const;
  /// The same, left running.
  [[nodiscard]] std::unique_ptr<Process> start(const std::string& line) const;
  /// The same in a terminal, where standard output and standard error are one.
  [[nodiscard]] std::string on_terminal(const std::string& line) const;

  TempDir dir;
  std::map<std::string, std::string> env;
};

/// A desk with a real agent, behind a proxy that counts the program's requests.
class ConsulDesk : public Desk {
 public:
  /// With the agent that the tests share, emptied.
  ConsulDesk();
  /// With an agent of its own.
  explicit ConsulDesk(const ConsulOptions& options);

  [[nodiscard]] Json get(const std::string& target) const;
  void put(const std::string& target, const Json& body = {}) const;
  [[nodiscard]] Json services() const { return get("/v1/agent/services"); }
  [[nodiscard]] Json checks() const { return get("/v1/agent/checks"); }
  /// The names of the agent's services, sorted.
  [[nodiscard]] Words names() const;
  /// How many instances the catalog offers to `?passing`.
  [[nodiscard]] std::size_t passing(const std::string& name) const;

  /// Runs the program with the request counts at zero.
  Finished counted(Words arguments);
  /// Runs it, and returns `passing(name)` as it was after each write.
  std::vector<std::size_t> passing_throughout(const std::string& name, Words arguments);
  /// The kinds of the causes that `status` gives for the service with this name.
  [[nodiscard]] Words causes(const std::string& name, Words arguments = {}) const;

 private:
  std::unique_ptr<RealConsul> own_;

 public:
  RealConsul& consul;
  RecordingProxy proxy;
};

/// A definition file.
std::string definitions(const std::vector<Json>& services);

/// A TTL check that starts with this status.
Json ttl(const std::string& status);

/// The job "shop", with a dynamic port "http" and a task whose service "web" has these further lines.
std::string job_with(const std::string& service_lines, const std::string& task = "server");

std::string replaced(std::string text, const std::string& old_text, const std::string& new_text);

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace consul_sync::testing
