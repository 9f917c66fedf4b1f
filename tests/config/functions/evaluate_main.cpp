// Prints the attributes of the file on standard input, a line each: the name, then the value as JSON or `!`
// and the error. scripts/compare-expressions sets these beside Nomad's.

#include <exception>
#include <iostream>
#include <iterator>
#include <string>

#include "config/functions/functions.h"
#include "config/hcl/parse.h"

int main() try {
  namespace hcl = consul_sync::hcl;
  const auto document =
      hcl::parse_native(hcl::Source::make("-", {std::istreambuf_iterator<char>{std::cin}, {}}));
  if (!document) {
    std::cerr << render(document.error()) << '\n';
    return 1;
  }
  const hcl::Scope scope{{
      .functions = consul_sync::functions::nomad(),
      .directory = ".",
      .on_undefined =
          [](std::string_view text) { return hcl::Value::string("${" + std::string{text} + "}"); },
  }};
  hcl::Diagnostics diagnostics;
  for (const auto& attribute : document->body(scope).attributes(diagnostics)) {
    const auto value = attribute.expression.evaluate();
    std::cout << attribute.name << ' ' << (value ? to_json(*value) : '!' + value.error().message) << '\n';
  }
  std::cerr << diagnostics.render(hcl::Severity::error);
  return diagnostics.has_errors() ? 1 : 0;
} catch (const std::exception& fault) {
  std::cerr << fault.what() << '\n';
  return 1;
}
