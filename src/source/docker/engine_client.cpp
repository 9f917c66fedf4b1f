#include "source/docker/engine_client.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/object_splitter.h"
#include "base/scanning.h"
#include "base/text.h"
#include "config/container/deployment.h"
#include "config/hcl/bounds.h"
#include "consul/endpoint.h"
#include "model/ids.h"

namespace consul_sync::docker {
namespace {

// Podman asks the host's package manager for the versions that it reports there.
constexpr Duration info_timeout = std::chrono::seconds{20};
constexpr std::size_t longest_reply = std::size_t{16} << 20;
constexpr std::size_t most_containers = 100'000;
// Docker 29 accepts nothing older than 1.44, and an older engine nothing newer than its own version.
constexpr int newest_minor_version = 44;

std::span<const hcl::Data> items_at(const hcl::Data* object, std::string_view key) {
  const auto* list = member_at(object, key);
  return list != nullptr ? list->items : std::span<const hcl::Data>{};
}

std::size_t summary_of(const hcl::Data& listed) {
  // The engine lists ports and networks in no fixed order.
  std::set<std::string> parts{std::string{text_at(&listed, "State")}};
  if (const auto* names = listed.find("Names")) parts.emplace(names->range.text());
  // The status is text such as "Up 5 minutes (healthy)".
  if (const auto status = text_at(&listed, "Status"); status.ends_with(')'))
    parts.emplace(split(status, '(').back());
  for (const auto& port : items_at(&listed, "Ports")) parts.emplace(port.range.text());
  if (const auto* networks = member_at(listed.find("NetworkSettings"), "Networks")) {
    for (const auto& [name, range, network] : networks->members()) {
      parts.insert(fmt::format("{} {} {}", name, text_at(&network, "IPAddress"),
                               text_at(&network, "GlobalIPv6Address")));
    }
  }
  return std::hash<std::string>{}(fmt::format("{}", fmt::join(parts, "\n")));
}

/// A container that others link to has further names, such as `/other/alias`.
std::string own_name_of(const hcl::Data& listed) {
  for (const auto& name : items_at(&listed, "Names")) {
    if (name.text.rfind('/') == 0) return std::string{name.text.substr(1)};
  }
  return {};
}

ListedContainer read_listed(ObjectSplitter::Object object) {
  if (object.is_cut) {
    static const RE2 own_name{R"re("Names":[^\]]*?"/([^"/]+)")re"};
    ListedContainer listed{container_id_in(object.text)};
    RE2::PartialMatch(object.text, own_name, &listed.name);
    return listed;
  }
  const auto parsed = hcl::parse_json_data(hcl::Source::make("container", std::move(object.text)));
  if (!parsed) return {};
  return {std::string{text_at(&parsed->root, "Id")}, own_name_of(parsed->root), summary_of(parsed->root)};
}

/// The network does not tell a port's protocol. It is taken to be TCP, unless the task exposes only UDP
/// there.
std::map<container::Port, int> mesh_ports_of(const container::Container& task, const hcl::Data* service) {
  static const RE2 pattern{R"(Target: (\d+), Publish: (\d+))"};
  std::map<container::Port, int> ports;
  for (const auto& item : items_at(service, "Ports")) {
    int target = 0;
    int published = 0;
    if (!RE2::FullMatch(item.text, pattern, &target, &published)) continue;
    const container::Port udp{target, container::Port::Protocol::udp};
    if (task.exposed.contains(udp)) ports.emplace(udp, published);
    if (task.exposed.contains({target}) || !task.exposed.contains(udp))
      ports.emplace(container::Port{target}, published);
  }
  return ports;
}

}  // namespace

std::string container_id_in(const std::string& text) {
  static const RE2 first_id{R"re("I[Dd]":\s*"([\w-]+)")re"};
  std::string id;
  RE2::PartialMatch(text, first_id, &id);
  return id;
}

std::string_view text_at(const hcl::Data* object, std::string_view key) {
  const auto* value = member_at(object, key);
  return value != nullptr ? value->text : "";
}

Result<EngineClient> EngineClient::connect(const EngineAddress& address) {
  EngineClient client;
  client.connection_ = std::make_unique<EngineConnection>(address.find());
  std::string offered;
  const auto pinged = client.connection_->get(
      "/_ping", usual_timeout, {.on_start = [&](const std::string& version) { offered = version; }});
  if (!pinged) return fail(pinged.error());
  const auto minor = offered.starts_with("1.") ? parse_number<int>(offered.substr(2)) : std::nullopt;
  if (!minor) {
    return client.connection_->failure(Error::Kind::garbled,
                                       "does not say which version of Docker's API it has");
  }
  client.version_prefix_ = fmt::format("/v1.{}", std::min(*minor, newest_minor_version));
  return client;
}

Result<hcl::DataDocument> EngineClient::get_json(const std::string& path, Duration timeout) {
  std::string body;
  const auto received = connection_->get(
      version_prefix_ + path, timeout,
      {.on_body = [&](std::string_view piece) { return body.append(piece).size() <= longest_reply; }});
  if (body.size() > longest_reply)
    return fail(Error::Kind::invalid, fmt::format("its description takes over {} MiB", longest_reply >> 20));
  if (!received) return fail(received.error());
  const bool may_have_too_many_values = body.size() > 2 * hcl::limits::source_elements;
  auto parsed = hcl::parse_json_data(hcl::Source::make(path, std::move(body)));
  if (!parsed && may_have_too_many_values)
    return fail(Error::Kind::invalid, "its description has too many values");
  // The parser's message may quote a container's environment.
  if (!parsed) return connection_->failure(Error::Kind::garbled, "sent a reply that is not JSON");
  return std::move(*parsed);
}

Result<std::vector<ListedContainer>> EngineClient::list() { return list_at("/containers/json"); }

Result<std::vector<ListedContainer>> EngineClient::list_exited() {
  return list_at("/containers/json?all=true&filters=" + consul::escape(R"({"status":["exited"]})"));
}

Result<std::vector<ListedContainer>> EngineClient::list_at(const std::string& path) {
  ObjectSplitter splitter{most_object_bytes};
  std::vector<ListedContainer> listed;
  const auto received =
      connection_->get(version_prefix_ + path, timeout_, {.on_body = [&](std::string_view piece) {
                         for (auto& object : splitter.add(piece))
                           listed.push_back(read_listed(std::move(object)));
                         return listed.size() <= most_containers;
                       }});
  if (!received) return fail(received.error());
  // A reply that is not understood must never count as "no containers".
  if (!splitter.is_whole_list() || std::ranges::count(listed, "", &ListedContainer::id) > 0)
    return connection_->failure(Error::Kind::garbled, "sent something other than a list of containers");
  return listed;
}

Result<std::vector<ListedContainer>> EngineClient::list_checking_emptiness() {
  auto listed = list();
  if (!listed || !listed->empty()) return listed;
  const auto info = get_json("/info", info_timeout);
  if (!info || parse_number<int>(text_at(&info->root, "ContainersRunning")) <= 0) return listed;
  // A container may have started between the two requests.
  listed = list();
  if (!listed || !listed->empty()) return listed;
  return connection_->failure(Error::Kind::no_answer,
                              "has running containers but lists none, so it may still be starting");
}

/// Only a manager can be asked about a Swarm service, but every node knows the ingress network.
Result<> EngineClient::read_routing_mesh(container::Container& task) {
  const auto service = container::swarm_service_of(task);
  if (!service) return {};
  for (const auto& [name, addresses] : task.networks) {
    const auto network = get_json("/networks/" + consul::escape(name) + "?verbose=true", timeout_);
    // A proxy in front of the engine may allow only the requests about containers.
    if (!network && network.error().kind == Error::Kind::no_answer) return fail(network.error());
    if (!network || text_at(&network->root, "Ingress") != "true") continue;
    task.ingress_network = name;
    task.mesh_ports = mesh_ports_of(task, member_at(member_at(&network->root, "Services"), *service));
    break;
  }
  return {};
}

Result<std::optional<InspectedContainer>> EngineClient::inspect(const std::string& id_or_name) {
  auto reply = get_json("/containers/" + consul::escape(id_or_name) + "/json", timeout_);
  if (!reply && reply.error().kind == Error::Kind::not_found) return std::nullopt;
  if (!reply) return fail(reply.error());
  auto read = container::read_container(
      reply->root, std::chrono::floor<std::chrono::milliseconds>(connection_->engine_time()));
  if (!read)
    return connection_->failure(Error::Kind::garbled, "sent a reply in which " + read.error().message);
  if (const auto mesh = read_routing_mesh(*read); !mesh) return fail(mesh.error());
  return InspectedContainer{std::move(*read), std::move(*reply)};
}

Result<std::string> EngineClient::host_name() {
  return get_json("/info", info_timeout).map([](const hcl::DataDocument& info) {
    return std::string{text_at(&info.root, "Name")};
  });
}

// Consul stores this owner, and hashed IDs are made from it, so its form may never change.
Result<EngineOwner> EngineClient::default_owner() {
  const auto info = get_json("/info", info_timeout);
  const auto again = info ? get_json("/info", info_timeout) : info;
  if (!again) return fail(again.error());
  // Podman makes up a new ID for each reply, and such an ID is left out.
  const auto id = text_at(&info->root, "ID") == text_at(&again->root, "ID") ? text_at(&info->root, "ID") : "";
  constexpr std::size_t hash_length = 8;
  return EngineOwner{fmt::format("docker:{}/{}", text_at(&info->root, "Name"),
                                 hash_of({id, text_at(&info->root, "DockerRootDir")}).substr(0, hash_length)),
                     !id.empty()};
}

}  // namespace consul_sync::docker
