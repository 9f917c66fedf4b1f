#include "source/serve/params.h"

#include <limits>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.h"
#include "base/text.h"
#include "model/words.h"

namespace consul_sync::source::serve {

Params::Params(const Json& object, std::string prefix) : object_(object), prefix_(std::move(prefix)) {
  if (!object.is_object() && !(object.is_structured() && object.empty()) && !object.is_null())
    problems_[""] = "parameters are given by name, in an object";
}

bool Params::has(const std::string& name) { return !any(name).is_null(); }

const Json& Params::any(const std::string& name) {
  static const Json null;
  known_.insert(name);
  const auto found = object_.find(name);
  return found == object_.end() ? null : *found;
}

std::string Params::text(const std::string& name) {
  auto value = optional_text(name);
  if (value.empty()) expected(name, "a string that is not empty");
  return value;
}

std::string Params::optional_text(const std::string& name) {
  if (any(name).is_string()) return any(name).get<std::string>();
  if (has(name)) expected(name, "a string");
  return {};
}

bool Params::flag(const std::string& name) {
  if (any(name).is_boolean()) return any(name).get<bool>();
  expected(name, "true or false");
  return false;
}

int Params::count(const std::string& name) {
  const auto& value = any(name);
  if (value.is_number_unsigned() && value.get<double>() <= std::numeric_limits<int>::max())
    return value.get<int>();
  expected(name, "a whole number, from 0");
  return 0;
}

Duration Params::duration(const std::string& name) {
  const auto value = any(name).is_string() ? parse_duration(optional_text(name)) : std::nullopt;
  if (value && *value >= Duration::zero()) return *value;
  expected(name, R"(a duration, such as "10s")");
  return {};
}

Health Params::health(const std::string& name) {
  const auto value = any(name).is_string() ? from_word<Health>(optional_text(name)) : std::nullopt;
  if (!value) expected(name, R"("passing", "warning" or "critical")");
  return value.value_or(Health::critical);
}

std::vector<std::string> Params::assignments(const std::string& name) {
  std::vector<std::string> all;
  const auto& members = any(name);
  if (!members.is_object()) {
    if (has(name)) expected(name, "an object");
    return all;
  }
  for (const auto& member : members.items()) {
    const auto& value = member.value();
    all.push_back(member.key() + '=' + (value.is_string() ? value.get<std::string>() : value.dump()));
  }
  return all;
}

void Params::expected(const std::string& name, const std::string& what) {
  problems_.try_emplace(name, fmt::format("the parameter {} must be {}", in_quotes(prefix_ + name), what));
}

Result<> Params::finish() const {
  // A misspelt name also makes a parameter seem missing, so it is reported first.
  for (auto at = object_.begin(); object_.is_object() && at != object_.end(); ++at) {
    if (known_.contains(at.key())) continue;
    return fail(Error::Kind::invalid,
                fmt::format("there is no parameter {}; {}", in_quotes(prefix_ + at.key()),
                            known_.empty() ? "this method takes none"
                                           : fmt::format("the parameters are {}", fmt::join(known_, ", "))));
  }
  if (!problems_.empty()) return fail(Error::Kind::invalid, problems_.begin()->second);
  return {};
}

}  // namespace consul_sync::source::serve
