#include "base/redaction.h"

#include <string>

#include <doctest/doctest.h>

#include "model/secrets.h"

namespace consul_sync {
namespace {

TEST_CASE("the login and the query of a URL are hidden wherever the URL is") {
  const struct {
    std::string text, shown;
  } rows[] = {
      {"http://web:80/a@b", "http://web:80/a@b"},
      {"is it up? 1/2", "is it up? 1/2"},
      {"https://me:pw@web/up?key=1&b=2", "https://[redacted]@web/up?[redacted]"},
      {"http://t0ken@[::1]:80/", "http://[redacted]@[::1]:80/"},
      {"redis://:p@ss@db", "redis://[redacted]@db"},
      {"http://me:a/b@web/up", "http://[redacted]@web/up"},
      {"HTTP GET http://web/?k: 200 OK", "HTTP GET http://web/?[redacted]: 200 OK"},
      {R"(Get "http://web?k=1": refused)", R"(Get "http://web?[redacted]": refused)"},
      {"no /a?k=1\nnor /b?k=2", "no /a?[redacted]\nnor /b?[redacted]"},
  };
  for (const auto& row : rows) CHECK(redacted(row.text) == row.shown);
}

TEST_CASE("what a check sends is hidden when its server repeats it") {
  const HttpProbe probe{.url = "http://me:of-the-login@web/?key=of-the-query&v=1",
                        .headers = {{"Authorization", {"Bearer of-the-header"}}, {"Host", {"shop.example"}}}};
  add_secrets_of(
      {.checks = {{.probe = probe}, {.probe = LocalScriptProbe{{"curl", "-H", "Key: of-the-script"}}}}});
  CHECK(redacted("of-the-login, of-the-query, of-the-header, of-the-script") ==
        "[redacted], [redacted], [redacted], [redacted]");
  CHECK(redacted("Basic bWU6b2YtdGhlLWxvZ2lu") == "Basic [redacted]");
  CHECK(redacted("got Bearer of-the-header") == "got [redacted]");
  CHECK(redacted("shop.example is at v=1") == "shop.example is at v=1");
}

}  // namespace
}  // namespace consul_sync
