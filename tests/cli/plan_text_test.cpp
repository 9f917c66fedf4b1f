#include "cli/plan_text.h"

#include "support/samples.h"

namespace consul_sync::cli {
namespace {

TEST_CASE("a plan shows every kind of action, with old and new values") {
  using List = std::vector<std::string>;
  const Plan plan{.actions = {Register{{.name = "api",
                                        .port = 80,
                                        .tags = {"a\x1b[2J"},
                                        .meta = {{"sync-owner", "me"}, {"team", "x"}},
                                        .checks = {testing::tcp_check("up")},
                                        .id = "api-1"}},
                              Update{.service = {.name = "web"},
                                     .changes = {{"port", 80, 81},
                                                 {"meta.gone", "1", {}},
                                                 {"tags", List{"kept", "old"}, List{"kept", "new"}},
                                                 {"sidecar.tags", List{"a", "b"}, List{"b", "a"}}}},
                              Update{.service = {.name = "db"}, .declaration_changed = true},
                              Conflict{{.name = "taken"}, {Error::Kind::conflict, "it is theirs"}},
                              Remove{{.name = "old"}}, Evict{{.name = "stuck", .id = "a//b"}, true}},
                  .unchanged = 3};
  CHECK(plan_text(plan, {}) == R"x(+ register "api" (api-1)
    + port = 80
    + tags = [
        + "a\x1b[2J"
      ]
    + meta.team = "x"
    + checks = [
        + "up (tcp 127.0.0.1:1)"
      ]

~ update "web"
    ~ port = 80 -> 81
    - meta.gone = "1"
    ~ tags = [
        - "old"
          "kept"
        + "new"
      ]
    ~ sidecar.tags = [
        - "a"
        - "b"
        + "b"
        + "a"
      ]

~ update "db"
    # the settings of a check or proxy changed; the agent does not report the old ones

! conflict "taken"
    # it is theirs

- remove "old"

- evict "stuck" (a//b)
    # already out of healthy answers, and Consul reaps it within about 90 s

Plan: 1 to add, 2 to change, 1 to remove, 1 in conflict, 1 being evicted, 3 unchanged.
)x");
}

}  // namespace
}  // namespace consul_sync::cli
