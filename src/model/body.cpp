#include "model/body.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/duration.h"
#include "base/text.h"
#include "model/canonical_json.h"
#include "model/canonical_number.h"
#include "model/field_table.h"
#include "model/tenancy.h"
#include "model/words.h"

namespace consul_sync {
namespace {

using canonical::Json;
using field_table::Key;

// nlohmann/json only parses. What it would print could change with its next release.
Json canonical_form(const nlohmann::json& value) {
  if (value.is_string()) return canonical::string(value.get_ref<const std::string&>());
  if (value.is_boolean()) return {value.get<bool>() ? "true" : "false"};
  if (value.is_number_float()) return canonical::real_number(value.get<double>());
  if (value.is_number_unsigned()) return {std::to_string(value.get<std::uint64_t>())};
  if (value.is_number_integer()) return {std::to_string(value.get<std::int64_t>())};
  if (value.is_array())
    return canonical::array(value.get_ref<const nlohmann::json::array_t&>(), canonical_form);
  if (!value.is_object()) return {"null"};
  std::vector<canonical::Member> members;
  for (const auto& [key, member] : value.get_ref<const nlohmann::json::object_t&>()) {
    members.push_back({key, canonical_form(member)});
  }
  return canonical::object(std::move(members));
}

/// A JSON object under construction. `put` leaves out a value that is empty, zero or false.
class Body {
 public:
  Body& put(Key key, std::string_view text) {
    return text.empty() ? *this : always(key, canonical::string(text));
  }
  Body& put(Key key, const ServiceId& id) { return put(key, id.str()); }
  Body& put(Key key, const std::string& text) { return put(key, std::string_view{text}); }
  Body& put(Key key, int number) { return number == 0 ? *this : always(key, number); }
  Body& put(Key key, bool flag) { return flag ? always(key, flag) : *this; }
  Body& put(Key key, Duration duration) {
    return duration == Duration::zero() ? *this : put(key, format_duration(duration));
  }
  template <field_table::Enumeration Enum>
  Body& put(Key key, Enum value) {
    return value == Enum{} ? *this : put(key, to_word(value));
  }
  Body& put(Key key, const OpaqueJson& opaque) {
    const auto parsed = opaque.text.empty() ? nlohmann::json{} : nlohmann::json::parse(opaque.text);
    return parsed.empty() ? *this : always(key, canonical_form(parsed));
  }
  // The default weights are not zero, so a weight of zero must be sent.
  Body& put(Key key, const Weights& weights) {
    if (weights == Weights{}) return *this;
    Body both;
    field_table::for_each_row<Weights>([&](const auto& row) { both.always(row.key, weights.*row.member); });
    return always(key, both.take());
  }
  template <field_table::Record Record>
  Body& put(Key key, const Boxed<Record>& record) {
    if (!record) return *this;
    auto json = item_json(*record);
    return json.text == "{}" ? *this : always(key, std::move(json));
  }
  template <class Item>
  Body& put(Key key, const std::vector<Item>& items) {
    return items.empty() ? *this : always(key, item_json(items));
  }
  template <class Item>
  Body& put(Key key, const std::map<std::string, Item>& entries) {
    if (entries.empty()) return *this;
    std::vector<canonical::Member> members;
    members.reserve(entries.size());
    for (const auto& [name, item] : entries) members.push_back({name, item_json(item)});
    return always(key, canonical::object(std::move(members)));
  }

  /// Puts every field that the field table lists for this record.
  template <field_table::Record Record>
  Body& put_fields(const Record& record) {
    field_table::for_each_row<Record>([&](const auto& row) { put(row.key, record.*row.member); });
    return *this;
  }

  Body& always(Key key, int number) { return always(key, Json{std::to_string(number)}); }
  Body& always(Key key, bool flag) { return always(key, Json{flag ? "true" : "false"}); }
  Body& always(Key key, Json value) {
    constexpr std::size_t enough_for_most = 8;
    auto& members = key.within.empty() ? members_ : inner_objects_[key.within];
    members.reserve(enough_for_most);
    members.push_back({key.name, std::move(value)});
    return *this;
  }

  Json take() {
    for (auto& [name, members] : inner_objects_)
      members_.push_back({name, canonical::object(std::move(members))});
    return canonical::object(std::move(members_));
  }

 private:
  // An item of a list or a map is written even when it is empty.
  static Json item_json(const std::string& text) { return canonical::string(text); }
  template <field_table::Record Record>
  static Json item_json(const Record& record) {
    return Body{}.put_fields(record).take();
  }
  template <class Item>
  static Json item_json(const std::vector<Item>& items) {
    return canonical::array(items, [](const Item& item) { return item_json(item); });
  }

  std::vector<canonical::Member> members_;
  std::map<std::string_view, std::vector<canonical::Member>> inner_objects_;
};

struct ProbeFields {
  Body& body;

  void tls(const ProbeTls& options) const {
    body.put("TLSServerName", options.server_name).put("TLSSkipVerify", options.skip_verify);
  }

  void operator()(const HttpProbe& probe) const {
    body.put("HTTP", probe.url).put("Method", probe.method).put("Header", probe.headers);
    body.put("Body", probe.body).put("DisableRedirects", probe.disable_redirects);
    tls(probe.tls);
  }
  void operator()(const TcpProbe& probe) const {
    body.put("TCP", probe.target).put("TCPUseTLS", probe.use_tls);
    tls(probe.tls);
  }
  void operator()(const UdpProbe& probe) const { body.put("UDP", probe.target); }
  void operator()(const GrpcProbe& probe) const {
    body.put("GRPC", probe.target).put("GRPCUseTLS", probe.use_tls);
    tls(probe.tls);
  }
  void operator()(const H2PingProbe& probe) const {
    // Consul's default for this flag is true, so false must be sent.
    body.put("H2PING", probe.target).always("H2PingUseTLS", probe.use_tls);
    tls(probe.tls);
  }
  void operator()(const AgentScriptProbe& probe) const {
    body.put("Args", probe.args)
        .put("DockerContainerID", probe.docker_container_id)
        .put("Shell", probe.shell);
  }
  void operator()(const AliasProbe& probe) const {
    body.put("AliasService", probe.service.str()).put("AliasNode", probe.node.str());
  }
  void operator()(const OsServiceProbe& probe) const { body.put("OSService", probe.name); }
  void operator()(const TtlProbe& /*only a TTL*/) const {}
  void operator()(const LocalScriptProbe& /*only a TTL*/) const {}
};

// The caller adds the ID, because its key depends on the endpoint.
Body check_body(const Check& check) {
  Body body;
  body.put("Name", check.name).put("Notes", check.notes);
  std::visit(ProbeFields{body}, check.probe);
  if (const auto ttl = ttl_of(check)) {
    body.put("TTL", *ttl);
  } else {
    body.put("Interval", check.interval);
  }
  if (check.initial_status) body.put("Status", to_word(*check.initial_status));
  body.put("Timeout", check.timeout)
      .put("SuccessBeforePassing", check.success_before_passing)
      .put("FailuresBeforeWarning", check.failures_before_warning)
      .put("FailuresBeforeCritical", check.failures_before_critical)
      .put("OutputMaxSize", check.output_max_size)
      .put("DeregisterCriticalServiceAfter", check.deregister_critical_after);
  return body;
}

Json inline_check_json(const Check& check) { return check_body(check).put("CheckID", check.id.str()).take(); }

std::string_view unless_default(const std::string& tenancy) {
  return tenancy == default_tenancy ? std::string_view{} : tenancy;
}

// The caller adds the ID, because the agent refuses one on a sidecar.
Body service_body(const Service& service, const Secret& sidecar_token) {
  Body body;
  body.put("Name", service.name)
      .put_fields(service)
      .put("Namespace", unless_default(service.consul_namespace))
      .put("Partition", unless_default(service.partition));
  if (!service.checks.empty()) body.always("Checks", canonical::array(service.checks, inline_check_json));
  if (service.sidecar) {
    body.always({"Connect", "SidecarService"},
                service_body(*service.sidecar, {}).put("Token", sidecar_token.reveal()).take());
  }
  return body;
}

template <class Build>
Result<std::string> checked(Build build) {
  try {
    auto json = build();
    if (is_utf8(json.text)) return std::move(json.text);
    return fail(Error::Kind::invalid, "it holds text that is not UTF-8, which the agent would alter");
  } catch (const nlohmann::json::parse_error& error) {
    return fail(Error::Kind::invalid,
                "its proxy configuration is not JSON, at byte " + std::to_string(error.byte));
  } catch (const nlohmann::json::out_of_range&) {
    return fail(Error::Kind::invalid, "its proxy configuration holds a number that is too large");
  }
}

}  // namespace

Result<std::string> register_body(const Service& service) {
  return checked([&] { return service_body(service, {}).put("ID", service.id).take(); });
}

Result<std::string> register_body_with_sidecar_token(const Service& service) {
  const auto token = service.sidecar ? service.sidecar->token : Secret{};
  return checked([&] { return service_body(service, token).put("ID", service.id).take(); });
}

Result<std::string> register_body(const ServiceId& service, const Check& check) {
  return checked(
      [&] { return check_body(check).put("ID", check.id.str()).put("ServiceID", service.str()).take(); });
}

std::string ttl_update_body(Health health, const std::string& output) {
  const nlohmann::json body{{"Status", to_word(health)}, {"Output", output}};
  return body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<Duration> ttl_of(const Check& check) {
  if (const auto* probe = std::get_if<TtlProbe>(&check.probe)) return probe->ttl;
  if (!std::holds_alternative<LocalScriptProbe>(check.probe)) return {};
  return time_between_results(check);
}

Duration time_between_results(const Check& check) {
  // Two reports can be an interval and a whole timeout apart, and a report then takes time to arrive. So the
  // TTL is the interval plus an allowance. That is at least 31 s, as in Nomad, which covers the default
  // timeout.
  constexpr Duration least_allowance = std::chrono::seconds{31};
  constexpr Duration time_to_report = std::chrono::seconds{5};
  const auto sum = [](Duration a, Duration b) { return std::min(a, Duration::max() - b) + b; };
  return sum(check.interval, std::max(least_allowance, sum(check.timeout, time_to_report)));
}

}  // namespace consul_sync
