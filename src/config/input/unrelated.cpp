#include "config/input/unrelated.h"

#include <algorithm>
#include <array>
#include <string_view>

#include <re2/re2.h>

#include "base/text.h"
#include "config/input/templates.h"

namespace consul_sync::input {
namespace {

using DataKind = hcl::Data::Kind;

bool resembles_input_key(std::string_view written) {
  constexpr std::array<std::string_view, 6> keys{"job",      "taskgroups", "service",
                                                 "services", "check",      "checks"};
  const auto key = lowercase(written);
  return std::ranges::count(keys, key) > 0 || !hcl::did_you_mean(key, keys).empty();
}

/// Whether a text that does not parse opens a job, a group, a service or a check anywhere.
bool mentions_input_key(std::string_view text) {
  static const RE2 key{R"re((?i)\b(job|group|taskgroups|services?|checks?)"?\s*([=:]\s*[{\[]|[{"]))re",
                       RE2::Latin1};
  return RE2::PartialMatch(re2::StringPiece{text.data(), text.size()}, key);
}

bool has_key(const hcl::Data& object, std::string_view key) {
  return std::ranges::any_of(object.members(),
                             [&](const hcl::Member& member) { return lowercase(member.key) == key; });
}

/// Whether a value is shaped like `"web" { policy = "write" }`, which follows `service` in an ACL policy.
bool is_acl_rule(const hcl::Data& value) {
  return !value.members().empty() && std::ranges::all_of(value.members(), [](const hcl::Member& rule) {
    return has_key(rule.value, "policy");
  });
}

bool may_hold_declarations(const hcl::Data& value) {
  if (value.kind == DataKind::object) return !is_acl_rule(value);
  return value.kind == DataKind::list &&
         (value.items.empty() || std::ranges::any_of(value.items, may_hold_declarations));
}

bool is_unrelated_data(const hcl::Data& root) {
  // A Consul config entry for a gateway has a list of services too.
  if (has_key(root, "kind") && has_key(root, "name")) return true;
  // Beside other keys, something like `service = "web"` is a variable, or a setting of another program.
  const bool has_one_key = root.members().size() == 1;
  return std::ranges::none_of(root.members(), [&](const hcl::Member& member) {
    return resembles_input_key(member.key) &&
           (may_hold_declarations(member.value) || (has_one_key && !is_acl_rule(member.value)));
  });
}

}  // namespace

bool is_unrelated(const ParsedInput& input) {
  if (input.containers() != nullptr || input.evaluated() != nullptr) return false;
  if (!input.source || (input.job() != nullptr && input.job()->has_job_block())) return false;
  if (const auto* definitions = input.definitions()) return is_unrelated_data(definitions->root);
  if (const auto json = hcl::parse_json_data(input.source)) return is_unrelated_data(json->root);
  // A file with no keys at all may be an input that has lost its content.
  if (const auto data = hcl::parse_hcl1_data(input.source))
    return !data->root.members().empty() && is_unrelated_data(data->root);
  if (const auto native = hcl::parse_native(input.source)) {
    const auto schema = native->body(hcl::Scope{}).own_schema();
    return std::ranges::none_of(schema.attributes, resembles_input_key) &&
           std::ranges::none_of(schema.blocks, resembles_input_key, &hcl::BlockSchema::type);
  }
  // Templates do not parse, and neither do the `*.job` files of other programs.
  const bool is_other_syntax = lowercase(input.file.extension().string()) == ".job" ||
                               (!input.parsed && is_caused_by_placeholder(input.parsed.error(), input));
  return is_other_syntax && !mentions_input_key(input.source->text());
}

}  // namespace consul_sync::input
