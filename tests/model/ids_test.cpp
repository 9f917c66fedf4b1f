#include "model/ids.h"

#include <random>
#include <set>

#include "support/samples.h"

namespace consul_sync::testing {
namespace {

TEST_CASE("a hashed ID is short, lowercase and addressable whatever it is made from") {
  std::mt19937 random{1};
  const auto any_bytes = [&] {
    std::string text(random() % 40, '\0');
    for (char& c : text) c = static_cast<char>(random());
    return text;
  };
  std::set<ServiceId> seen;
  for (int i = 0; i < 500; ++i) {
    const auto id = hashed_id(any_bytes(), any_bytes(), {.name = any_bytes(), .task = any_bytes()});
    REQUIRE(id.str().size() == 37);
    REQUIRE(id.str().find_first_not_of("abcdefghijklmnopqrstuvwxyz234567", 11) == std::string::npos);
    REQUIRE(is_hashed(id));
    REQUIRE(seen.insert(id).second);
  }
}

TEST_CASE("text cannot slip from one part of an identity into the next") {
  CHECK(hash_of({"ab", "c"}) != hash_of({"a", "bc"}));
  CHECK(hash_of({"1:a"}) != hash_of({"", "a"}));
}

TEST_CASE("tags, port and address are no part of a service's ID") {
  const Service edited{.name = "web", .port = 1, .tags = {"x//y"}, .address = "10.0.0.1"};
  CHECK(hashed_id("me", "w", edited) == hashed_id("me", "w", {.name = "web"}));
}

TEST_CASE("which IDs the agent can address") {
  for (const auto* id : {"web", "a/b", "a/", "a b?c#d%2F", "...", "a.b/..c", "caf\u00e9-\u65e5\u672c"}) {
    CAPTURE(id);
    CHECK(is_addressable(id));
  }
  for (const auto* id :
       {"", "http://x", "/a", "a//", ".", "..", "x/../victim", "a/.", "a\nb", "a\tb", "a\u00a0b", "\xff"}) {
    CAPTURE(id);
    CHECK_FALSE(is_addressable(id));
  }
}

TEST_CASE("Consul's own check IDs are recognised for their service alone") {
  CHECK(is_default_check_id(default_check_id("web", 0, 1), "web"));
  CHECK(default_check_id("web", 1, 2) == "service:web:2");
  CHECK(is_default_check_id("service:web:12", "web"));
  for (const auto* other : {"service:web2", "service:web:", "service:web:x", "web"})
    CHECK_FALSE(is_default_check_id(other, "web"));
}

}  // namespace
}  // namespace consul_sync::testing
