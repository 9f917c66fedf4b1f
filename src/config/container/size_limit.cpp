#include "config/container/size_limit.h"

#include <algorithm>

#include <fmt/format.h>

namespace consul_sync::container {
namespace {

constexpr std::size_t most_mebibytes = 32;
constexpr std::size_t bytes_of_service = 1024;
constexpr std::size_t bytes_of_key = 512;  // It may become a check.
constexpr std::size_t bytes_of_tag = 64;
constexpr std::size_t bytes_of_search = 32;

}  // namespace

void SizeLimit::add_search(std::span<const Key> all, std::size_t ports) {
  for (const auto& key : all) bytes_ += (bytes_of_search + key.name.size()) * ports;
}

void SizeLimit::add_service(const Keys& keys, const Tags& further_tags) {
  bytes_ += bytes_of_service;
  for (const auto& [name, key] : keys) bytes_ += bytes_of_key + key.text().size();
  if (const auto* tags = find_set(keys, "tags"))
    bytes_ += bytes_of_tag * static_cast<std::size_t>(std::ranges::count(tags->text(), ','));
  for (const auto& tag : further_tags) bytes_ += bytes_of_tag + tag.size();
}

bool SizeLimit::is_exceeded() const { return bytes_ > most_mebibytes << 20; }

tl::unexpected<hcl::Diagnostic> SizeLimit::error(const Container& container) {
  return tl::unexpected{hcl::error(
      container.range,
      fmt::format("its services would take over {} MiB, since each port gets the keys that apply to it",
                  most_mebibytes),
      "shorten its SERVICE_* keys, or leave ports out with a key such as SERVICE_10000-20000_IGNORE=true")};
}

}  // namespace consul_sync::container
