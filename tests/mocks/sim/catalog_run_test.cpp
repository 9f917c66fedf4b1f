#include "sim/catalog_run.h"

#include <doctest/doctest.h>

#include "sim/catalog_judge.h"

namespace consul_sync::mocks {
namespace {

TEST_CASE("random runs keep the promises about the catalog") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    CAPTURE(seed);
    CHECK_NOTHROW(simulate_catalog(seed, {}));
  }
}

TEST_CASE("the catalog's judge refuses each kind of harm") {
  Store before;
  before.put_node({{"Node", "n"}, {"Address", "a"}});
  REQUIRE(before.put_service("n", {{"Service", "theirs"}}));
  REQUIRE(before.put_service("n", {{"Service", "ours"}, {"Meta", {{"sync-owner", "me"}}}}));
  const Store::Json our_check{
      {"Node", "n"}, {"CheckID", "c"}, {"ServiceID", "ours"}, {"Notes", "[consul-sync]"}};
  REQUIRE(before.put_check(our_check));
  REQUIRE(before.put_check({{"Node", "n"}, {"CheckID", "_service_maintenance:ours"}, {"ServiceID", "ours"}}));
  const CatalogFacts facts{"me", {{"n", "ours"}}};
  CHECK_NOTHROW(judge_transaction(before, before, facts));

  auto passing = our_check;
  passing["Status"] = "passing";
  const std::function<void(Store&)> harms[] = {
      [](Store& store) { store.put_node({{"Node", "n"}, {"Address", "b"}}); },
      [](Store& store) { store.erase_service({"n", "theirs"}); },
      [](Store& store) { store.erase_service({"n", "ours"}); },
      [](Store& store) { store.erase_check({"n", "_service_maintenance:ours"}); },
      [&](Store& store) { REQUIRE(store.put_check(passing)); },
  };
  for (const auto& harm : harms) {
    auto after = before;
    harm(after);
    CHECK_THROWS_AS(judge_transaction(before, after, facts), Violation);
  }
}

}  // namespace
}  // namespace consul_sync::mocks
