#pragma once

#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include "hcl/parse.h"

namespace consul_sync::hcl::testing {

/// `line:column: message`
inline std::string brief(const Diagnostic& diagnostic) {
  const auto place = to_string(diagnostic.range);
  return place.substr(place.find(':') + 1) + ": " + diagnostic.message;
}

/// An expression's value as JSON, or its error in brief.
inline std::string outcome(std::string text, const Scope& scope = Scope{}) {
  const auto parsed = parse_expression(Source::make("test", std::move(text)));
  if (!parsed) return brief(parsed.error());
  const auto value = parsed->expression(scope).evaluate();
  return value ? to_json(*value) : brief(value.error());
}

struct Example {
  std::string text;
  std::string expected;
};

/// Checks that `run` turns each example's text into what is expected.
template <class Run>
void check_examples(Run run, std::initializer_list<Example> examples) {
  for (const auto& example : examples) {
    INFO(example.text.substr(0, 200));
    CHECK(run(example.text) == example.expected);
  }
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string out;
  out.reserve(text.size() * count);
  for (std::size_t i = 0; i < count; ++i) out += text;
  return out;
}

}  // namespace consul_sync::hcl::testing
