#include "base/http_url.h"

#include <doctest/doctest.h>

namespace consul_sync {
namespace {

TEST_CASE("a URL is split into what a request needs, and its text holds no credential") {
  const auto url = HttpUrl::parse("HTTPS://me:p%40ss@[::1]:8443/a b\r\n?key=secret#part").value();
  CHECK(url.login == "me:p@ss");
  CHECK(url.target == "/a%20b%0D%0A?key=secret");
  CHECK(url.str() == "https://[::1]:8443/a%20b%0D%0A");
  CHECK(HttpUrl::parse("http://web:80?a").value().str() == "http://web/");
  for (const auto* bad :
       {"web/path", "ftp://web", "http://", "http://web:port", "http://web:70000", "http://a\nb/"}) {
    CAPTURE(bad);
    CHECK_FALSE(HttpUrl::parse(bad));
  }
}

}  // namespace
}  // namespace consul_sync
