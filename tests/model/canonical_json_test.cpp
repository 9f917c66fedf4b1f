#include "model/canonical_json.h"

#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <set>

#include <nlohmann/json.hpp>

#include "model/canonical_number.h"
#include "support/samples.h"

namespace consul_sync::testing {
namespace {

/// A value made in both ways.
struct Twins {
  canonical::Json ours;
  nlohmann::json theirs;
};

std::string random_text(std::minstd_rand& random) {
  constexpr std::array awkward{"\"", "\\", "{", "}", "[]", ",", ":", "é", "日", "🙂"};
  std::string text;
  for (auto left = random() % 5; left > 0; --left) {
    text += random() % 2 == 0 ? awkward.at(random() % awkward.size())
                              : std::string(1, static_cast<char>(random() % 128));
  }
  return text;
}

canonical::Json json_of(const auto& value) {
  canonical::Json json;
  canonical::Object::append(json.text, value);
  return json;
}

Twins random_value(std::minstd_rand& random, int depth) {
  if (depth == 0 || random() % 4 == 0) {
    const auto text = random_text(random);
    return {json_of(text), text};
  }
  std::vector<Twins> items(random() % 4);
  for (auto& item : items) item = random_value(random, depth - 1);
  if (random() % 2 == 0) {
    std::vector<canonical::Json> ours;
    auto theirs = nlohmann::json::array();
    for (const auto& item : items) {
      ours.push_back(item.ours);
      theirs.push_back(item.theirs);
    }
    return {json_of(ours), theirs};
  }
  std::set<std::string> keys;
  canonical::Object ours;
  auto theirs = nlohmann::json::object();
  for (const auto& item : items) {
    const auto [key, is_new] = keys.insert(random_text(random));
    if (!is_new) continue;
    ours.always(canonical::Object::Key{*key}, item.ours);
    theirs[*key] = item.theirs;
  }
  return {json_of(ours), theirs};
}

TEST_CASE("canonical JSON is what nlohmann/json writes, compact or indented") {
  std::minstd_rand random{1};
  for (int round = 0; round < 2000; ++round) {
    const auto [ours, theirs] = random_value(random, 3);
    REQUIRE(ours.text == theirs.dump());
    REQUIRE(canonical::indented(ours) == theirs.dump(2));
  }
}

TEST_CASE("the members of an inner object may come among the others") {
  canonical::Object object;
  object.put({"b", "y"}, 1)
      .put("c", true)
      .put({"d", "x"}, 2)
      .put({"b", "x"}, 3)
      .put({"e", "x"}, 0)
      .put("a", 4);
  CHECK(object.text() == R"({"a":4,"b":{"x":3,"y":1},"c":true,"d":{"x":2}})");
}

TEST_CASE("canonical numbers are what nlohmann/json 3.11 writes") {
  std::mt19937_64 random{1};
  for (int round = 0; round < 3000; ++round) {
    const double any = std::bit_cast<double>(random());
    const double as_typed = static_cast<double>(random() % 10'000'000) / std::pow(10, random() % 12);
    for (const double value : {any, as_typed, std::ldexp(1, round - 1074)}) {
      if (std::isfinite(value)) REQUIRE(canonical::real_number(value).text == nlohmann::json(value).dump());
    }
  }
}

}  // namespace
}  // namespace consul_sync::testing
