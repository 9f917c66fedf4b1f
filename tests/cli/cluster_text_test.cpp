#include "cli/cluster_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "support/samples.h"

namespace consul_sync::cli {
namespace {

TEST_CASE("a cluster of any size and in any state fits a screen, and the text says what it leaves out") {
  using enum status::Cause::Kind;
  for (const int failing_names : {0, 1, 300}) {
    CAPTURE(failing_names);
    status::Findings findings;
    for (int name = 0; name < 300; ++name) {
      for (int node = 0; node < 8; ++node) {
        auto& finding = findings.emplace_back(status::Finding{
            .node = fmt::format("n{}", node), .service = {.name = fmt::format("service-{:03}", name)}});
        if (299 - name >= failing_names) continue;
        finding.causes = {{check_failing, fmt::format("check {}", node)},
                          {node_check_failing, fmt::format("node {}", node)}};
      }
    }
    const auto text = cluster_text(findings, {});
    CHECK(std::ranges::count(text, '\n') <= 23);
    CHECK(text == testing::containing("Not shown: "));
    CHECK(text == testing::containing(fmt::format("2400 services: {} serving", 8 * (300 - failing_names))));
    if (failing_names == 1)
      CHECK(text == testing::containing(
                        "service-299: 0 of 8 serving\n  - n0: check 0\n  - n1: check 1\n  - and 6 more"));
  }
}

TEST_CASE("the cluster's text says which nodes hold each role") {
  const auto on = [](const char* node, bool is_primary) {
    return status::Finding{
        .node = node, .service = {.name = "pg"}, .roles = {{"primary", is_primary}, {"backup", false}}};
  };
  CHECK(cluster_text({on("db-1", false), on("db-2", true)}, {}) ==
        testing::containing("pg: 2 of 2 serving; role backup on no node; role primary on db-2\n"));
}

}  // namespace
}  // namespace consul_sync::cli
