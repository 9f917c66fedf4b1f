#include "model/marks.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "model/ids.h"

namespace consul_sync::marks {
namespace {

constexpr std::string_view unconfirmed_suffix = "-unconfirmed";
constexpr std::string_view start_prefix = "started-";

std::string_view declared_digest(const Service& service) {
  auto digest = value_of(service, digest_key);
  if (digest.ends_with(unconfirmed_suffix)) digest.remove_suffix(unconfirmed_suffix.size());
  return digest;
}

}  // namespace

std::string_view value_of(const Service& service, const char* key) {
  const auto found = service.meta.find(key);
  return found == service.meta.end() ? std::string_view{} : found->second;
}

std::optional<Owner> owner_of(const Service& service) {
  const auto owner = value_of(service, owner_key);
  if (owner.empty()) return {};
  return Owner{std::string{owner}};
}

std::optional<Owner> owner_of(const ExternalNode& node) {
  const auto found = node.meta.find(owner_key);
  if (found == node.meta.end() || found->second.empty()) return {};
  return found->second;
}

bool same_declared_tags(const Service& a, const Service& b) {
  return value_of(a, tags_key) == value_of(b, tags_key);
}

bool is_mark(std::string_view meta_key) {
  return meta_key == source_key || meta_key.starts_with(reserved_prefix);
}

bool is_marked(const CheckState& check) { return is_hashed(check.id) || check.notes.ends_with(check_note); }

bool lacks_marks_of(const Service& registered, const Service& wanted) {
  return std::ranges::any_of(std::array{lease_key, scripts_key, instance_key, input_key},
                             [&](const char* key) {
                               const auto value = value_of(wanted, key);
                               return !value.empty() && value != value_of(registered, key);
                             });
}

std::string instance_mark(std::chrono::microseconds started_at, std::string_view unique) {
  return fmt::format("{}{}-{}", start_prefix, started_at.count(), unique);
}

std::optional<std::chrono::microseconds> start_of_instance(std::string_view mark) {
  if (!mark.starts_with(start_prefix)) return {};
  std::chrono::microseconds::rep count{};
  const auto read = std::from_chars(mark.data() + start_prefix.size(), mark.data() + mark.size(), count);
  return read.ec == std::errc{} ? std::optional{std::chrono::microseconds{count}} : std::nullopt;
}

void make_unconfirmed(Service& service) {
  if (const auto digest = service.meta.find(digest_key); digest != service.meta.end())
    digest->second += unconfirmed_suffix;
  if (service.sidecar) make_unconfirmed(*service.sidecar);
}

bool is_unconfirmed(const Service& registered) {
  return value_of(registered, digest_key).ends_with(unconfirmed_suffix);
}

bool same_declaration(const Service& a, const Service& b) { return declared_digest(a) == declared_digest(b); }

}  // namespace consul_sync::marks
