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

Twins random_value(std::minstd_rand& random, int depth) {
  if (depth == 0 || random() % 4 == 0) {
    const auto text = random_text(random);
    return {canonical::string(text), text};
  }
  std::vector<Twins> items(random() % 4);
  for (auto& item : items) item = random_value(random, depth - 1);
  if (random() % 2 == 0) {
    Twins array{canonical::array(items, [](const Twins& item) { return item.ours; }),
                nlohmann::json::array()};
    for (const auto& item : items) array.theirs.push_back(item.theirs);
    return array;
  }
  std::set<std::string> keys;
  std::vector<canonical::Member> members;
  auto theirs = nlohmann::json::object();
  for (const auto& item : items) {
    const auto [key, is_new] = keys.insert(random_text(random));
    if (!is_new) continue;
    members.push_back({*key, item.ours});
    theirs[*key] = item.theirs;
  }
  return {canonical::object(members), theirs};
}

TEST_CASE("canonical JSON is what nlohmann/json writes, compact or indented") {
  std::minstd_rand random{1};
  for (int round = 0; round < 2000; ++round) {
    const auto [ours, theirs] = random_value(random, 3);
    REQUIRE(ours.text == theirs.dump());
    REQUIRE(canonical::indented(ours) == theirs.dump(2));
  }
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
