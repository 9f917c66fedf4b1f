#include "model/roles.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "base/scanning.h"
#include "model/marks.h"

namespace consul_sync {

bool is_role_name(std::string_view text) {
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  return !text.empty() && text.size() <= longest_role_name && std::ranges::all_of(text, is_allowed);
}

std::string role_name(const Service& service, std::size_t index) {
  const auto& role = service.roles[index];
  if (!role.name.empty()) return role.name;
  return !role.tags.empty() && is_role_name(role.tags.front()) ? role.tags.front()
                                                               : fmt::format("role-{}", index + 1);
}

void complete_roles(Service& service) {
  using namespace std::chrono_literals;
  for (std::size_t i = 0; i < service.roles.size(); ++i) {
    auto& role = service.roles[i];
    role.name = role_name(service, i);
    if (role.timeout == Duration::zero()) role.timeout = std::clamp<Duration>(role.interval, 1s, 5s);
  }
}

Service with_roles(Service service, const std::function<bool(const Role&)>& is_held) {
  for (const auto& role : std::exchange(service.roles, {})) {
    const bool held = is_held(role);
    auto& mark = service.meta[marks::roles_key];
    mark += fmt::format("{}{}={}", mark.empty() ? "" : ",", role.name, held ? "yes" : "no");
    if (!held) continue;
    for (const auto& tag : role.tags) {
      if (std::ranges::count(service.tags, tag) == 0) service.tags.push_back(tag);
    }
    for (const auto& [key, value] : role.meta) {
      if (!marks::is_mark(key)) service.meta[key] = value;
    }
    service.weights = role.weights.value_or(service.weights);
  }
  return service;
}

std::vector<MarkedRole> marked_roles(const Service& registered) {
  std::vector<MarkedRole> roles;
  const auto mark = marks::value_of(registered, marks::roles_key);
  if (mark.empty()) return roles;
  for (const auto entry : split(mark, ','))
    roles.push_back({std::string{entry.substr(0, entry.find('='))}, entry.ends_with("=yes")});
  return roles;
}

bool holds_role(const Service& registered, const std::string& name) {
  return std::ranges::count(marked_roles(registered), MarkedRole{name, true}) > 0;
}

std::string role_result_line(const std::string& name, std::string_view result) {
  return fmt::format("\nrole {}: {}", name, result);
}

std::string role_result_in(std::string_view lease_output, const std::string& name) {
  const auto start = role_result_line(name, "");
  const auto at = lease_output.find(start);
  if (at == lease_output.npos) return "";
  lease_output.remove_prefix(at + start.size());
  return std::string{lease_output.substr(0, lease_output.find('\n'))};
}

}  // namespace consul_sync
