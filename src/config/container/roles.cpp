#include "config/container/roles.h"

#include <re2/re2.h>

#include "base/host_port.h"
#include "base/http_url.h"
#include "base/text.h"

namespace consul_sync::container {

bool resembles_role(const Key& key) {
  return key.name.starts_with(role_prefix) && (key.text().starts_with('/') || HttpUrl::parse(key.text()));
}

hcl::Outcome<std::vector<Role>> read_roles(const Keys& keys, const CheckedPort& checked) {
  static const RE2 port_and_path{R"(:?(\d+)(/.*))"};
  std::vector<Role> roles;
  for (const auto& [key, value] : keys) {
    if (!value.declares_role()) continue;
    std::string port;
    std::string path;
    if (!RE2::FullMatch(value.text(), port_and_path, &port, &path) || !is_printable(path))
      return bad_key(*value.setting, "must be a port and a path, such as 8008/primary");
    const auto endpoint = checked.endpoints.find({parse_port(port).value_or(0)});
    if (endpoint == checked.endpoints.end() || endpoint->second.port == 0)
      return bad_key(*value.setting, "must name a TCP port of the container that this host can reach");
    roles.push_back({.tags = {key.substr(role_prefix.size())},
                     .probe = HttpProbe{"http://" + endpoint->second.target() + path}});
  }
  return roles;
}

}  // namespace consul_sync::container
