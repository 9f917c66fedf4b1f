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
  return canonical::object(members);
}

/// A JSON object under construction. `put` leaves out a value that is empty, zero or false.
class Body {
 public:
  Body& put(Key key, std::string_view text) { return text.empty() ? *this : always(key, text); }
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
    if (opaque.text.empty()) return *this;
    const auto parsed = nlohmann::json::parse(opaque.text);
    if (!parsed.empty()) begin_member(key) += canonical_form(parsed).text;
    return *this;
  }
  // The default weights are not zero, so a weight of zero must be sent.
  Body& put(Key key, const Weights& weights) {
    if (weights == Weights{}) return *this;
    Body both;
    field_table::for_each_row<Weights>([&](const auto& row) { both.always(row.key, weights.*row.member); });
    return always(key, std::move(both));
  }
  template <field_table::Record Record>
  Body& put(Key key, const Boxed<Record>& record) {
    Body inner;
    if (record) inner.put_fields(*record);
    return inner.members_.empty() && inner.inner_objects_.empty() ? *this : always(key, std::move(inner));
  }
  template <class Item>
  Body& put(Key key, const std::vector<Item>& items) {
    return items.empty() ? *this : always(key, items);
  }
  template <class Item>
  Body& put(Key key, const std::map<std::string, Item>& entries) {
    return entries.empty() ? *this : always(key, entries);
  }

  /// Puts every field that the field table lists for this record.
  template <field_table::Record Record>
  Body& put_fields(const Record& record) {
    field_table::for_each_row<Record>([&](const auto& row) { put(row.key, record.*row.member); });
    return *this;
  }

  template <class Value>
  Body& always(Key key, Value&& value) {
    append(begin_member(key), std::forward<Value>(value));
    return *this;
  }

  std::string take() {
    std::string text;
    append(text, std::move(*this));
    return text;
  }

 private:
  std::string& begin_member(Key key) {
    return (key.within.empty() ? members_ : inner_objects_[key.within]).add(key.name);
  }

  // An item of a list or a map is written even when it is empty.
  static void append(std::string& out, std::string_view text) { canonical::append_string(out, text); }
  static void append(std::string& out, int number) { out += std::to_string(number); }
  static void append(std::string& out, bool flag) { out += flag ? "true" : "false"; }
  static void append(std::string& out, const Check& check);
  static void append(std::string& out, Body&& body) {
    for (auto& [name, inner] : body.inner_objects_) std::move(inner).append_to(body.members_.add(name));
    std::move(body.members_).append_to(out);
  }
  template <field_table::Record Record>
  static void append(std::string& out, const Record& record) {
    append(out, std::move(Body{}.put_fields(record)));
  }
  template <class Item>
  static void append(std::string& out, const std::vector<Item>& items) {
    out += '[';
    for (const auto& item : items) append(&item == items.data() ? out : out += ',', item);
    out += ']';
  }
  template <class Item>
  static void append(std::string& out, const std::map<std::string, Item>& entries) {
    canonical::Object object;
    for (const auto& [name, item] : entries) append(object.add(name), item);
    std::move(object).append_to(out);
  }

  canonical::Object members_;
  std::map<std::string_view, canonical::Object> inner_objects_;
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

void Body::append(std::string& out, const Check& check) {
  append(out, std::move(check_body(check).put("CheckID", check.id.str())));
}

std::string_view unless_default(const std::string& tenancy) {
  return tenancy == default_tenancy ? std::string_view{} : tenancy;
}

// The caller adds the ID, because the agent refuses one on a sidecar.
Body service_body(const Service& service, const Secret& sidecar_token) {
  Body body;
  body.put("Name", service.name)
      .put_fields(service)
      .put("Namespace", unless_default(service.consul_namespace))
      .put("Partition", unless_default(service.partition))
      .put("Checks", service.checks);
  if (service.sidecar) {
    body.always({"Connect", "SidecarService"},
                std::move(service_body(*service.sidecar, {}).put("Token", sidecar_token.reveal())));
  }
  return body;
}

template <class Build>
Result<std::string> checked(Build build) {
  try {
    if (auto text = build(); is_utf8(text)) return text;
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
