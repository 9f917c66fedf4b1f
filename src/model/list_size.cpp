#include "model/list_size.h"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include "model/consul_limits.h"

namespace consul_sync {
namespace {

// The keys, numbers and punctuation of one listed service or check, and of one tag or meta pair.
constexpr std::size_t bytes_per_entry = 512;
constexpr std::size_t bytes_per_string = 16;

/// The agent writes these characters as six-byte escapes, or shorter ones.
std::size_t listed_bytes(std::string_view text) {
  const auto is_escaped = [](unsigned char c) {
    return c < ' ' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&';
  };
  return text.size() + 5 * static_cast<std::size_t>(std::ranges::count_if(text, is_escaped));
}

template <class Checks>
ListSize size_of_part(const Service& part, const Service& parent, const Checks& checks) {
  // A sidecar is listed with its parent's tags and meta unless it has its own.
  std::size_t identity = listed_bytes(part.id.str()) + listed_bytes(part.name);
  for (const auto& tag : part.tags.empty() ? parent.tags : part.tags)
    identity += listed_bytes(tag) + bytes_per_string;

  ListSize size{.services = bytes_per_entry + identity + part.address.size()};
  for (const auto& [key, value] : part.meta.empty() ? parent.meta : part.meta)
    size.services += key.size() + listed_bytes(value) + bytes_per_string;
  if (part.proxy)
    size.services += part.proxy->config.text.size() + part.proxy->upstreams.size() * bytes_per_entry;
  // Each listed check repeats its service's ID, name and tags.
  for (const auto& check : checks)
    size.checks += bytes_per_entry + identity + listed_bytes(check.name) + listed_bytes(check.notes);
  return size;
}

ListSize size_in_lists(const Service& service) {
  auto size = size_of_part(service, service, service.checks);
  if (!service.sidecar) return size;
  const auto sidecar = size_of_part(*service.sidecar, service, service.sidecar->checks);
  return {size.services + sidecar.services, size.checks + sidecar.checks};
}

}  // namespace

void ListSize::add(const Service& service) {
  const auto size = size_in_lists(service);
  services += size.services;
  checks += size.checks;
}

void ListSize::add(const Service& listed, std::span<const CheckState> its_checks) {
  const auto size = size_of_part(listed, listed, its_checks);
  services += size.services;
  checks += size.checks;
}

void ListSize::subtract(const Service& service) {
  const auto size = size_in_lists(service);
  services -= size.services;
  checks -= size.checks;
}

Result<> check_list_growth(const ListSize& before, const ListSize& after) {
  const auto outgrows = [](std::size_t from, std::size_t to) {
    return to > from && to > default_max_reply_bytes;
  };
  const bool of_services = outgrows(before.services, after.services);
  if (!of_services && !outgrows(before.checks, after.checks)) return {};
  constexpr std::size_t mebibyte = std::size_t{1} << 20U;
  return fail(Error::Kind::invalid,
              fmt::format("the agent's list of {} would grow to about {} MiB, and the limit on a reply that "
                          "consul-sync reads is {} MiB; declare fewer services, or fewer tags and less meta",
                          of_services ? "services" : "checks",
                          ((of_services ? after.services : after.checks) + mebibyte - 1) / mebibyte,
                          default_max_reply_bytes / mebibyte));
}

}  // namespace consul_sync
