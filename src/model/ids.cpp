#include "model/ids.h"

#include <algorithm>

#include <xxhash.h>

#include "base/text.h"

namespace consul_sync {
namespace {

constexpr std::string_view base32_alphabet = "abcdefghijklmnopqrstuvwxyz234567";
constexpr std::size_t hash_length = 26;
constexpr auto service_id_prefix = "_sync-task-";
constexpr auto check_id_prefix = "_sync-check-";
constexpr std::string_view sidecar_suffix = "-sidecar-proxy";

std::string base32(const XXH128_canonical_t& hash) {
  std::string out;
  out.reserve(hash_length);
  unsigned buffer = 0;
  unsigned bits = 0;
  for (const unsigned char byte : hash.digest) {
    buffer = (buffer << 8U) | byte;
    for (bits += 8; bits >= 5; bits -= 5) out += base32_alphabet[(buffer >> (bits - 5)) & 31U];
  }
  return out += base32_alphabet[(buffer << (5 - bits)) & 31U];
}

bool is_hash_after(std::string_view prefix, std::string_view id) {
  const auto is_base32 = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '2' && c <= '7'); };
  return id.starts_with(prefix) && id.size() == prefix.size() + hash_length &&
         std::ranges::all_of(id.substr(prefix.size()), is_base32);
}

}  // namespace

std::string hash_of(std::initializer_list<std::string_view> parts) {
  std::string message;
  for (const auto part : parts) message.append(std::to_string(part.size())).append(":").append(part);
  XXH128_canonical_t hash;
  XXH128_canonicalFromHash(&hash, XXH3_128bits(message.data(), message.size()));
  return base32(hash);
}

ServiceId hashed_id(const Owner& owner, const WorkloadId& workload, const Service& service) {
  return service_id_prefix +
         hash_of({owner.str(), workload.str(), service.task, service.name, service.port_label, service.key});
}

CheckId hashed_check_id(const Service& service, std::string_view name, std::string_view type,
                        std::size_t rank) {
  std::string ports;
  for (const auto& named : service.ports) ports += named.name + "=" + std::to_string(named.port) + ",";
  if (ports.empty()) ports = std::to_string(service.port);
  return check_id_prefix + hash_of({service.id.str(), service.address + service.socket_path, ports, name,
                                    type, std::to_string(rank)});
}

CheckId lease_check_id(const ServiceId& service) {
  return check_id_prefix + hash_of({service.str(), "lease"});
}

CheckId eviction_check_id(const ServiceId& service) {
  return check_id_prefix + hash_of({service.str(), "eviction"});
}

CheckId stop_check_id(const ServiceId& service) { return check_id_prefix + hash_of({service.str(), "stop"}); }

CheckId stand_in_check_id(const ServiceId& service, const CheckId& replaced) {
  return check_id_prefix + hash_of({service.str(), replaced.str(), "stand-in"});
}

bool is_hashed(const ServiceId& id) { return is_hash_after(service_id_prefix, id.str()); }

bool is_hashed(const CheckId& id) { return is_hash_after(check_id_prefix, id.str()); }

ServiceId sidecar_id(const ServiceId& parent) { return parent.str() + std::string{sidecar_suffix}; }

std::optional<ServiceId> parent_of_sidecar(const ServiceId& id) {
  if (!id.str().ends_with(sidecar_suffix)) return {};
  return id.str().substr(0, id.str().size() - sidecar_suffix.size());
}

CheckId maintenance_check_id(const ServiceId& service) { return "_service_maintenance:" + service.str(); }

CheckId default_check_id(const ServiceId& service, std::size_t index, std::size_t count) {
  return "service:" + service.str() + (count > 1 ? ":" + std::to_string(index + 1) : "");
}

bool is_default_check_id(const CheckId& id, const ServiceId& service) {
  const auto stem = default_check_id(service, 0, 1);
  if (id == stem) return true;
  const auto numbered = stem.str() + ':';
  return id.str().starts_with(numbered) && id.str().size() > numbered.size() &&
         id.str().find_first_not_of("0123456789", numbered.size()) == std::string::npos;
}

bool may_need_eviction(const ServiceId& id) { return !is_addressable(id.str()) || !is_ascii(id.str()); }

bool is_addressable(std::string_view id) {
  // The router cleans the decoded path, and keeps a last slash.
  const auto path = std::string{"/"}.append(id).append(id.ends_with('/') ? "" : "/");
  const auto has = [&](std::string_view part) { return path.find(part) != std::string::npos; };
  return !has("//") && !has("/./") && !has("/../") && is_printable(id);
}

}  // namespace consul_sync
