// The parsers of what passes between us and an agent, real or fake. The first byte selects one. No socket is
// opened: the parsers get their text from memory.

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "base/http_url.h"
#include "consul/catalog_api.h"
#include "consul/endpoint.h"
#include "consul/replies.h"
#include "consul/status.h"
#include "front/decode.h"
#include "front/encode.h"
#include "front/filter.h"
#include "fuzz/properties.h"
#include "fuzz/targets.h"
#include "model/body.h"
#include "sim/scenario_file.h"

namespace consul_sync::fuzz {
namespace {

void check_agent_address(std::string_view text) {
  const auto endpoint = consul::parse_endpoint(text, false);
  if (!endpoint) return require_printable(endpoint.error().message);
  require_printable(endpoint->str());
  if (!is_printable(text)) return;  // A socket's path is shown with escapes.
  require(consul::parse_endpoint(endpoint->str(), false) == endpoint, "an address survives a round trip",
          endpoint->str());
}

template <class T>
Result<T> checked_reply(Result<T> (*parse)(const std::string&), const std::string& body) {
  auto reply = parse(body);
  if (reply) {
    require(nlohmann::json::accept(body), "a reply that we accept is JSON");
  } else {
    require(reply.error().kind == Error::Kind::garbled || reply.error().kind == Error::Kind::not_found,
            "a bad reply is reported as garbled", reply.error().message);
  }
  return reply;
}

void check_service_round_trip(const Service& service) {
  const nlohmann::json list{{"id", mocks::encode_service(service, mocks::Profile::current)}};
  const auto again = consul::parse_services(list.dump());
  const auto fields = [](const Service& each) {
    return std::tie(each.id, each.name, each.port, each.address, each.tags, each.meta, each.tagged_addresses,
                    each.weights, each.kind);
  };
  require(again && fields(again->at(0)) == fields(service), "a service survives a round trip", list.dump());
}

void check_reply(std::string_view text) {
  const std::string body{text};
  if (const auto services = checked_reply(consul::parse_services, body))
    std::ranges::for_each(*services, check_service_round_trip);
  if (const auto services = checked_reply(consul::parse_catalog_services, body))
    std::ranges::for_each(*services, check_service_round_trip);
  checked_reply(consul::parse_checks, body);
  checked_reply(consul::parse_catalog_checks, body);
  checked_reply(consul::parse_node_name, body);
  for (const int status : {403, 500}) require_printable(consul::interpret(status, body).error().message);
}

/// Answers each request with the next line of a text, and repeats the last line.
class LinesAsReplies final : public consul::Transport {
 public:
  explicit LinesAsReplies(std::string_view text) : lines_(split_at(text, '\n')) {}

  Result<consul::HttpReply> send(consul::HttpRequest /*request*/) override {
    return consul::HttpReply{.status = 200, .body = lines_[std::min(sent_++, lines_.size() - 1)]};
  }
  Result<bool> reload() override { return false; }
  void cancel() override {}

 private:
  std::vector<std::string> lines_;
  std::size_t sent_{};
};

void check_catalog_replies(std::string_view text) {
  consul::CatalogApi api{std::make_unique<LinesAsReplies>(text)};
  const auto check = [](const auto& reply) {
    require(reply || reply.error().kind == Error::Kind::garbled, "a bad reply is reported as garbled");
  };
  check(api.list());
  check(api.transact({}));
  check(api.read_lock("key"));
  check(api.create_session({}, {}));
}

void check_probe_url(std::string_view text) {
  const auto url = HttpUrl::parse(text);
  if (!url) return;
  require(url->target.starts_with('/') && is_ascii(url->target) && is_printable(url->target) &&
              url->target.find(' ') == std::string::npos,
          "a target cannot break the request line", url->target);
  require_printable(url->str());
}

/// Returns the body that we would send for the service in `body`, or "" if the fake or we refuse it.
std::string rewritten(const std::string& body, mocks::Profile profile) {
  Service service;
  const auto decoded = mocks::decode_service(body, profile, service);
  require(decoded || decoded.error().status == 400, "the fake answers a bad body with 400");
  return decoded ? register_body(service).value_or("") : "";
}

void check_request_body(std::string_view text) {
  const std::string body{text};
  for (const auto profile : {mocks::Profile::v1_7, mocks::Profile::current}) {
    if (const auto ours = rewritten(body, profile); !ours.empty()) {
      require(rewritten(ours, mocks::Profile::current) == ours, "a body survives a round trip", ours);
    }
    ServiceId service;
    Check check;
    const auto decoded = mocks::decode_check(body, profile, service, check);
    require(decoded || decoded.error().status == 400, "the fake answers a bad body with 400");
  }
  Health health{};
  std::string output;
  require(mocks::decode_check_update(ttl_update_body(Health::warning, body), health, output) &&
              health == Health::warning && (output == body || !is_utf8(body)),
          "any output of a check can be sent");
}

void check_filter(std::string_view text) {
  static const auto service = mocks::encode_service(
      {.name = "web", .port = 80, .tags = {"a"}, .meta = {{"k", "v"}}, .id = "web"}, mocks::Profile::current);
  const std::string expression{text};
  const auto services = nlohmann::json::array({service});
  const auto once = mocks::filtered(services, expression, service);
  if (!once || expression.empty()) return;
  const auto twice = mocks::filtered(services, expression + " and " + expression, service);
  require(twice && *twice == *once, "`f and f` selects what `f` selects");
}

void check_scenario(std::string_view text) {
  const auto scenario = mocks::parse_scenario(text);
  if (!scenario) {
    const auto& message = scenario.error().message;
    static const RE2 position{R"(^(\d+):\d+: )"};
    int line = 0;
    require(RE2::PartialMatch(message, position, &line) && line <= std::ranges::count(text, '\n') + 1,
            "an error names a line of the file", message);
    return require_printable(message);
  }
  const auto written = mocks::format_scenario(*scenario);
  require(mocks::parse_scenario(written).map(mocks::format_scenario) == written,
          "a scenario survives a round trip", written);
}

}  // namespace

void fuzz_agent(std::string_view input) {
  static constexpr auto parsers = std::to_array<Parser>({{'a', check_agent_address},
                                                         {'r', check_reply},
                                                         {'c', check_catalog_replies},
                                                         {'u', check_probe_url},
                                                         {'b', check_request_body},
                                                         {'f', check_filter},
                                                         {'s', check_scenario}});
  check_selected(parsers, input);
}

}  // namespace consul_sync::fuzz
