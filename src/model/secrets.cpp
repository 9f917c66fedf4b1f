#include "model/secrets.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <variant>

#include "base/encodings.h"
#include "base/http_url.h"
#include "base/redaction.h"
#include "base/scanning.h"
#include "base/text.h"

namespace consul_sync {
namespace {

/// The values of these headers are no credentials, and they are part of many useful messages.
constexpr std::array<std::string_view, 6> plain_headers{"accept", "connection", "content-type",
                                                        "host",   "user-agent", "x-forwarded-proto"};

/// Adds the text, and what follows its first and its last separator, as in `Bearer TOKEN` or `key=VALUE`.
void add_with_value(std::string_view text, std::string_view separators) {
  add_secret(text);
  for (const auto at : {text.find_first_of(separators), text.find_last_of(separators)}) {
    if (at != text.npos) add_secret(trimmed(text.substr(at + 1)));
  }
}

void add_secrets_in_url(const std::string& url) {
  for (const auto part : url_credentials_in(url)) {
    for (const auto item : split(part, '&')) add_with_value(item, ":=");
  }
  // The login is sent in an Authorization header.
  if (const auto parsed = HttpUrl::parse(url); parsed && !parsed->login.empty())
    add_secret(to_base64(parsed->login));
}

void add_secrets_in(const HttpProbe& probe) {
  if (probe.url.find_first_of("@?") != std::string::npos) add_secrets_in_url(probe.url);
  for (const auto& [name, values] : probe.headers) {
    if (std::ranges::count(plain_headers, lowercase(name)) > 0) continue;
    for (const auto& value : values) add_with_value(value, " =");
  }
}

void add_secrets_in(const auto& probe) {
  if constexpr (requires { probe.args; }) {
    // This is how curl is given a header or a login.
    for (std::size_t i = 1; i < probe.args.size(); ++i) {
      const auto& flag = probe.args[i - 1];
      if (flag == "-H" || flag == "--header" || flag == "--user") add_with_value(probe.args[i], " :");
    }
  }
}

}  // namespace

void add_secrets_of(const Service& service) {
  const auto add = [](const auto& probe) { add_secrets_in(probe); };
  for (const auto& check : service.checks) std::visit(add, check.probe);
  for (const auto& role : service.roles) std::visit(add, role.probe);
  if (service.sidecar) add_secrets_of(*service.sidecar);
}

}  // namespace consul_sync
