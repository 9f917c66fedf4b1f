#include "source/docker/event_stream.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/quiet_thread.h"
#include "base/scanning.h"
#include "consul/endpoint.h"

namespace consul_sync::docker {
namespace {

using EventKind = ContainerEvent::Kind;

// Podman filters by its own words, "died" and "remove", though it sends "die".
constexpr std::array<std::pair<std::string_view, EventKind>, 12> actions{{
    {"start", EventKind::started},
    {"pause", EventKind::changed},
    {"unpause", EventKind::changed},
    {"rename", EventKind::changed},
    {"health_status", EventKind::changed},
    {"destroy", EventKind::removed},
    {"remove", EventKind::removed},
    {"die", EventKind::ended},
    {"died", EventKind::ended},
    {"kill", EventKind::signalled},
    {"connect", EventKind::network_changed},
    {"disconnect", EventKind::network_changed},
}};

std::string event_filters() {
  const auto names = transformed(actions, [](const auto& action) { return action.first; });
  return fmt::format(R"({{"type":["container","network"],"event":["{}"]}})", fmt::join(names, R"(",")"));
}

}  // namespace

std::optional<ContainerEvent> parse_event(std::string line) {
  const auto parsed = hcl::parse_json_data(hcl::Source::make("event", std::move(line)));
  if (!parsed) return {};
  // Docker writes "health_status: healthy", and Podman only "health_status".
  const auto whole_action = text_at(&parsed->root, "Action");
  const auto action = split(whole_action, ':').front();
  const auto* known = std::ranges::find_if(actions, [&](const auto& entry) { return entry.first == action; });
  if (known == actions.end()) return {};
  const bool is_about_network = known->second == EventKind::network_changed;
  if (text_at(&parsed->root, "Type") != (is_about_network ? "network" : "container")) return {};

  const auto* actor = parsed->root.find("Actor");
  const auto* attributes = member_at(actor, "Attributes");
  // The actor of a network's event is the network under Docker, and the container under Podman.
  auto container = is_about_network ? text_at(attributes, "container") : "";
  if (container.empty()) container = text_at(actor, "ID");
  if (container.empty()) return {};
  return ContainerEvent{whole_action == "health_status" ? EventKind::probed : known->second,
                        std::string{container}, parse_number<int>(text_at(attributes, "signal")).value_or(0),
                        parse_number<int>(text_at(attributes, "exitCode"))};
}

EventStream::EventStream(const EngineClient& engine, const Notifier& on_news)
    : connection_(engine.endpoint()),
      on_news_(on_news),
      thread_(quiet_thread([this, target = engine.version_prefix() + "/events?filters=" +
                                           consul::escape(event_filters())] { run(target); })) {}

EventStream::~EventStream() {
  connection_.cancel();
  thread_.join();
}

EventStream::News EventStream::take() {
  const std::scoped_lock lock{mutex_};
  return std::exchange(news_, {});
}

void EventStream::run(const std::string& target) {
  const auto result = connection_.get(
      target, Duration::max(),
      {.on_start = [this](const std::string&) { publish([](News& news) { news.subscribed = true; }); },
       .on_body = [this](std::string_view piece) { return receive(piece); }});
  publish([&](News& news) {
    news.end = result ? connection_.failure(Error::Kind::no_answer, "has ended its stream of events").value()
                      : result.error();
  });
}

bool EventStream::receive(std::string_view piece) {
  for (auto& object : splitter_.add(piece)) {
    auto event = object.is_cut ? ContainerEvent{EventKind::changed, container_id_in(object.text)}
                               : parse_event(std::move(object.text));
    if (event && !event->container.empty())
      publish([&](News& news) { news.events.push_back(std::move(*event)); });
  }
  return true;
}

void EventStream::publish(const std::function<void(News&)>& change) {
  const std::scoped_lock lock{mutex_};
  change(news_);
  on_news_.notify();
}

}  // namespace consul_sync::docker
