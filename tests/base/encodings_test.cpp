#include "base/encodings.h"

#include <doctest/doctest.h>

namespace consul_sync {
namespace {

TEST_CASE("percent escapes are written and read, and a broken one is refused") {
  CHECK(percent_encoded("a/%\xff", [](char byte) { return byte == 'a'; }) == "a%2F%25%FF");
  CHECK(percent_decoded("a%2f%25%FF").value() == "a/%\xff");
  for (const auto* bad : {"%", "a%2", "%zz", "%-1"}) {
    CAPTURE(bad);
    CHECK_FALSE(percent_decoded(bad));
  }
}

TEST_CASE("base64 keeps every byte, and only its standard form is read") {
  const std::string bytes{"a\0\xff\0", 4};
  for (std::size_t size = 0; size <= bytes.size(); ++size)
    CHECK(from_base64(to_base64(bytes.substr(0, size))).value() == bytes.substr(0, size));
  for (const auto* bad : {"YQ", "YQ =", "Y=Q=", "Y===", "===="}) {
    CAPTURE(bad);
    CHECK_FALSE(from_base64(bad));
  }
}

}  // namespace
}  // namespace consul_sync
