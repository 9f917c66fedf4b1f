#include "source/docker/engine_client.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/scanning.h"
#include "base/text.h"
#include "config/hcl/bounds.h"
#include "consul/endpoint.h"
#include "model/ids.h"

namespace consul_sync::docker {
namespace {

constexpr Duration request_timeout = std::chrono::seconds{4};
// Docker 29 accepts nothing older than 1.44, and an older engine nothing newer than its own version.
constexpr int newest_minor_version = 44;

std::size_t summary_of(const hcl::Data& listed) {
  // The engine lists ports and networks in no fixed order.
  std::set<std::string> parts{std::string{text_at(&listed, "State")}};
  if (const auto* names = listed.find("Names")) parts.emplace(names->range.text());
  // The status is text such as "Up 5 minutes (healthy)".
  if (const auto status = text_at(&listed, "Status"); status.ends_with(')'))
    parts.emplace(split(status, '(').back());
  if (const auto* ports = listed.find("Ports")) {
    for (const auto& port : ports->items) parts.emplace(port.range.text());
  }
  const auto* settings = listed.find("NetworkSettings");
  if (const auto* networks = settings != nullptr ? settings->find("Networks") : nullptr) {
    for (const auto& [name, range, network] : networks->members()) {
      parts.insert(fmt::format("{} {} {}", name, text_at(&network, "IPAddress"),
                               text_at(&network, "GlobalIPv6Address")));
    }
  }
  return std::hash<std::string>{}(fmt::format("{}", fmt::join(parts, "\n")));
}

/// A container that others link to has further names, such as `/other/alias`.
std::string own_name_of(const hcl::Data& listed) {
  const auto* names = listed.find("Names");
  for (const auto& name : names != nullptr ? names->items : std::span<const hcl::Data>{}) {
    if (name.text.rfind('/') == 0) return std::string{name.text.substr(1)};
  }
  return {};
}

}  // namespace

std::string_view text_at(const hcl::Data* object, std::string_view key) {
  const auto* value = object != nullptr ? object->find(key) : nullptr;
  return value != nullptr ? value->text : "";
}

Result<EngineClient> EngineClient::connect(const EngineAddress& address) {
  EngineClient client;
  client.connection_ = std::make_unique<EngineConnection>(address.find());
  std::string offered;
  const auto pinged = client.connection_->get(
      "/_ping", request_timeout, {.on_start = [&](const std::string& version) { offered = version; }});
  if (!pinged) return fail(pinged.error());
  const auto minor = offered.starts_with("1.") ? parse_number<int>(offered.substr(2)) : std::nullopt;
  if (!minor) {
    return client.connection_->failure(Error::Kind::garbled,
                                       "does not say which version of Docker's API it has");
  }
  client.version_prefix_ = fmt::format("/v1.{}", std::min(*minor, newest_minor_version));
  return client;
}

Result<hcl::DataDocument> EngineClient::get_json(const std::string& path) {
  std::string body;
  const auto received =
      connection_->get(version_prefix_ + path, request_timeout, {.on_body = [&](std::string_view piece) {
                         return body.append(piece).size() <= hcl::limits::source_bytes;
                       }});
  if (!received) return fail(received.error());
  auto parsed = hcl::parse_json_data(hcl::Source::make(path, std::move(body)));
  // The parser's message may quote a container's environment.
  if (!parsed) return connection_->failure(Error::Kind::garbled, "sent a reply that is not JSON");
  return std::move(*parsed);
}

Result<std::vector<ListedContainer>> EngineClient::list() {
  const auto reply = get_json("/containers/json");
  if (!reply) return fail(reply.error());
  std::vector<ListedContainer> listed;
  for (const auto& item : reply->root.items)
    listed.push_back({std::string{text_at(&item, "Id")}, own_name_of(item), summary_of(item)});
  // A reply that is not understood must never count as "no containers".
  if (reply->root.kind != hcl::Data::Kind::list || std::ranges::count(listed, "", &ListedContainer::id) > 0)
    return connection_->failure(Error::Kind::garbled, "sent something other than a list of containers");
  return listed;
}

Result<std::optional<InspectedContainer>> EngineClient::inspect(const std::string& id_or_name) {
  auto reply = get_json("/containers/" + consul::escape(id_or_name) + "/json");
  if (!reply && reply.error().kind == Error::Kind::not_found) return std::nullopt;
  if (!reply) return fail(reply.error());
  auto read = container::read_container(reply->root);
  if (!read)
    return connection_->failure(Error::Kind::garbled, "sent a reply in which " + read.error().message);
  return InspectedContainer{std::move(*read), std::move(*reply)};
}

Result<std::string> EngineClient::host_name() {
  return get_json("/info").map(
      [](const hcl::DataDocument& info) { return std::string{text_at(&info.root, "Name")}; });
}

// Consul stores this owner, and hashed IDs are made from it, so its form may never change.
Result<Owner> EngineClient::default_owner() {
  const auto info = get_json("/info");
  const auto again = info ? get_json("/info") : info;
  if (!again) return fail(again.error());
  // Podman makes up a new ID for each reply, and such an ID is left out.
  const auto id = text_at(&info->root, "ID") == text_at(&again->root, "ID") ? text_at(&info->root, "ID") : "";
  constexpr std::size_t hash_length = 8;
  return fmt::format("docker:{}/{}", text_at(&info->root, "Name"),
                     hash_of({id, text_at(&info->root, "DockerRootDir")}).substr(0, hash_length));
}

}  // namespace consul_sync::docker
