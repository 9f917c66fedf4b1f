#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "consul_sync/check.h"
#include "source/serve/request.h"

namespace consul_sync::source::serve {

/// Reads named parameters. One that is missing or wrong reads as empty, and `finish` then reports it.
/// A parameter that is null counts as missing.
class Params {
 public:
  /// The JSON must outlive this object. `prefix` goes before each name in messages.
  explicit Params(const Json& object, std::string prefix = {});

  [[nodiscard]] bool has(const std::string& name);
  /// Returns the value, of any type, or null.
  const Json& any(const std::string& name);

  /// Text that must be there, and must not be empty.
  std::string text(const std::string& name);
  std::string optional_text(const std::string& name);
  bool flag(const std::string& name);
  int count(const std::string& name);
  Duration duration(const std::string& name);
  Health health(const std::string& name);
  /// Reads an optional object as `KEY=VALUE` for each member.
  std::vector<std::string> assignments(const std::string& name);

  /// Records that the parameter is not what was expected.
  void expected(const std::string& name, const std::string& what);
  /// Fails if a parameter was wrong, or if there is one that nothing has asked for.
  [[nodiscard]] Result<> finish() const;

 private:
  const Json& object_;
  std::string prefix_;
  std::set<std::string> known_;
  std::map<std::string, std::string> problems_;  // By name, so that the order of reading does not matter.
};

}  // namespace consul_sync::source::serve
