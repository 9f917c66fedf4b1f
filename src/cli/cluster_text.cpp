#include "cli/cluster_text.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "cli/status_text.h"
#include "cli/wording.h"
#include "model/describe.h"

namespace consul_sync::cli {
namespace {

using Lines = std::vector<std::string>;

// With the totals and the notes on what is left out, the text has at most 22 lines.
constexpr std::size_t lines_for_nodes = 4;
constexpr std::size_t lines_for_details = 18;
constexpr std::size_t lines_for_a_service = 3;
constexpr std::size_t screen_width = 80;

std::string nodes_text(const std::set<NodeName>& nodes) {
  constexpr std::size_t most_named = 3;
  Lines named;
  for (auto node = nodes.begin(); node != nodes.end() && named.size() < most_named; ++node)
    named.push_back(printable(*node));
  return fmt::format("{}{}", fmt::join(named, ", "), and_also(nodes.size() - named.size(), "more"));
}

/// The nodes on which each cause was found, and the output from the first of them.
class CausesByNode {
 public:
  void add(const status::Cause& cause, const NodeName& node) {
    auto& place = places_[cause.message];
    if (place.nodes.empty()) place.output = cause.output;
    place.nodes.insert(node);
  }

  [[nodiscard]] bool empty() const { return places_.empty(); }

  /// Returns at most this many lines. The most widespread cause comes first.
  [[nodiscard]] Lines lines(std::size_t most) const {
    std::vector<std::pair<std::string, Place>> sorted{places_.begin(), places_.end()};
    std::ranges::stable_sort(sorted, std::greater{},
                             [](const auto& entry) { return entry.second.nodes.size(); });
    Lines lines;
    for (const auto& [message, place] : sorted) {
      if (lines.size() + 1 == most && sorted.size() > most) {
        lines.push_back(fmt::format("  - and {} more causes", sorted.size() - lines.size()));
        break;
      }
      lines.push_back(
          fmt::format("  - {}: {}{}", nodes_text(place.nodes), message, output_excerpt(place.output)));
    }
    return lines;
  }

 private:
  struct Place {
    std::set<NodeName> nodes;
    std::string output;
  };

  std::map<std::string, Place> places_;
};

/// All the instances of one service.
struct ServiceSummary {
  std::string name;
  std::size_t instances{};
  std::size_t serving{};
  CausesByNode causes{};  ///< Without those of whole nodes.

  /// For each role, the nodes on which an instance holds it and gets traffic.
  std::map<std::string, std::set<NodeName>> holders{};

  /// Whether it is enough to list the service with its count.
  [[nodiscard]] bool is_brief() const { return causes.empty() && holders.empty() && serving > 0; }

  [[nodiscard]] double share_serving() const {
    return static_cast<double>(serving) / static_cast<double>(instances);
  }
};

struct ClusterSummary {
  std::set<NodeName> nodes;
  CausesByNode node_causes;
  /// Services that need more than their count come first, and among them those that have lost the most.
  std::vector<ServiceSummary> services;
};

ClusterSummary summary_of(const status::Findings& findings) {
  ClusterSummary cluster;
  auto& services = cluster.services;
  for (const auto& finding : findings) {
    if (services.empty() || services.back().name != finding.service.name)
      services.push_back({finding.service.name});
    auto& service = services.back();
    ++service.instances;
    const bool is_serving = finding.state() == status::Finding::State::serving;
    if (is_serving) ++service.serving;
    for (const auto& role : finding.roles) {
      if (auto& holders = service.holders[role.name]; role.held && is_serving) holders.insert(finding.node);
    }
    cluster.nodes.insert(finding.node);
    for (const auto* causes : {&finding.causes, &finding.warnings}) {
      for (const auto& cause : *causes)
        (is_of_node(cause) ? cluster.node_causes : service.causes).add(cause, finding.node);
    }
  }
  std::ranges::stable_sort(services, {}, [](const ServiceSummary& service) {
    return std::pair{service.is_brief(), service.share_serving()};
  });
  return cluster;
}

std::string heading_of(const ServiceSummary& service, Style style) {
  const auto count = fmt::format("{} of {} serving", service.serving, service.instances);
  const auto colour = service.serving == 0                  ? Colour::red
                      : service.serving < service.instances ? Colour::yellow
                                                            : Colour::green;
  auto heading =
      fmt::format("{}: {}", style.paint(Colour::bold, printable(service.name)), style.paint(colour, count));
  for (const auto& [role, nodes] : service.holders)
    heading += fmt::format("; role {} on {}", printable(role), nodes.empty() ? "no node" : nodes_text(nodes));
  return heading;
}

/// Adds as many services as fit, and returns how many that is. Brief ones share lines.
std::size_t add_services(const std::vector<ServiceSummary>& services, Style style, Lines& lines) {
  std::size_t shown = 0;
  bool line_is_shared = false;
  for (const auto& service : services) {
    const auto brief = fmt::format("{} {}/{}", printable(service.name), service.serving, service.instances);
    if (line_is_shared && lines.back().size() + 2 + brief.size() <= screen_width) {
      lines.back() += ", " + brief;
    } else {
      auto added = service.causes.lines(lines_for_a_service);
      line_is_shared = service.is_brief();
      if (added.empty() && !line_is_shared && service.serving < service.instances)
        added.emplace_back("  - see the causes of its nodes, above");
      added.insert(added.begin(), line_is_shared ? "Serving: " + brief : heading_of(service, style));
      if (lines.size() + added.size() > lines_for_details) break;
      lines.insert(lines.end(), added.begin(), added.end());
    }
    ++shown;
  }
  return shown;
}

}  // namespace

std::string cluster_text(const status::Findings& findings, Style style) {
  const auto cluster = summary_of(findings);
  auto lines = cluster.node_causes.lines(lines_for_nodes);
  if (!lines.empty()) lines.insert(lines.begin(), style.paint(Colour::bold, "Nodes:"));

  const auto shown = add_services(cluster.services, style, lines);
  if (shown < cluster.services.size()) {
    const auto failing =
        std::count_if(cluster.services.begin() + static_cast<std::ptrdiff_t>(shown), cluster.services.end(),
                      [](const ServiceSummary& service) { return service.serving < service.instances; });
    lines.push_back(fmt::format("Not shown: {}, {} of them with an instance that is not serving.",
                                counted(cluster.services.size() - shown, "name"), failing));
  }
  return fmt::format(
      "{}\n\n{} with {}.\nAdd a service's name to see each of its instances, or --json for all.\n",
      fmt::join(lines, "\n"), counted(cluster.nodes.size(), "node"), totals_text(findings));
}

}  // namespace consul_sync::cli
