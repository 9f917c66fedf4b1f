#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include <doctest/doctest.h>

#include "config/hcl/parse.h"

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

inline void check_outcomes(std::initializer_list<Example> examples, const ScopeOptions& options = {}) {
  check_examples([&](const std::string& text) { return outcome(text, Scope{options}); }, examples);
}

/// The value of a step that must succeed.
template <class T>
T sure(Outcome<T> result) {
  REQUIRE_MESSAGE(result.has_value(), (result ? "" : render(result.error())));
  return std::move(*result);
}

inline Document native(std::string text) { return sure(parse_native(Source::make("test", std::move(text)))); }

/// Defines each attribute of `text` as a local. The result must be kept while the scope is in use.
inline Document with_locals(std::string text, Scope& scope) {
  auto document = native(std::move(text));
  Diagnostics diagnostics;
  for (const auto& local : document.body(scope).attributes(diagnostics)) {
    scope.define_lazily("local", local.name, local.expression);
  }
  return document;
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string out;
  out.reserve(text.size() * count);
  for (std::size_t i = 0; i < count; ++i) out += text;
  return out;
}

}  // namespace consul_sync::hcl::testing
