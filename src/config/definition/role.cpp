#include "config/definition/parts.h"

namespace consul_sync::definition {
namespace {

const fields::Layout role_layout{
    .values = {"name", "tags", "http", "method", "body", "tls_server_name", "tls_skip_verify", "tls_ca_file",
               "tls_cert_file", "tls_key_file", "args", "interval", "timeout", "successes"},
    .maps = {"meta", "header"},
    .blocks = {"weights"},
    .secret = {"http", "header", "body", "args"},
    .retired = {{"disable_redirects", "a role's probe never follows a redirect, so leave this out"},
                {"tcp", "an open port does not show a role; use http or args"},
                {"script", R"(write the command as args, as in: args = ["/bin/sh", "-c", "..."])"}},
};

Role read_role(const fields::Fields& block) {
  Role role{.name = block.text("name").value,
            .tags = fields::values_of(block.texts("tags")),
            .weights = read_weights(block),
            .probe = http_probe_of(block),
            .interval = block.duration("interval").value_or(Role{}.interval),
            .timeout = block.duration("timeout").value_or(Duration{}),
            .successes = block.integer("successes").value_or(Role{}.successes)};
  role.meta = plain_pairs(block, "meta");
  if (block.has("args")) role.probe = LocalScriptProbe{fields::values_of(block.texts("args"))};

  if (block.has("http") && block.has("args")) {
    block.error(block.range_of("args"), "a role cannot have both http and args", "keep one of them");
  } else if (!block.has("http") && !block.has("args") && block.error_count() == 0) {
    block.error(block.range(), "this role has nothing to probe", "give it http or args");
  }
  return role;
}

}  // namespace

std::vector<Role> read_roles(const fields::Fields& service, fields::ServiceRanges& ranges) {
  std::vector<Role> roles;
  for (const auto* key : {"roles", "role"}) {
    service.for_each_block(key, role_layout, [&](const fields::Fields& block) {
      roles.push_back(read_role(block));
      ranges.add(Violation::Field::role, block.range());
    });
  }
  return roles;
}

}  // namespace consul_sync::definition
