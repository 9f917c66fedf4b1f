#include "base/http_url.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "base/host_port.h"
#include "base/text.h"

namespace consul_sync {
namespace {

int usual_port(bool is_https) { return is_https ? 443 : 80; }

std::string request_target(std::string_view text) {
  std::string target = text.starts_with('/') ? "" : "/";
  for (const unsigned char byte : text.substr(0, text.find('#'))) {
    target +=
        byte > ' ' && byte < 0x7f ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return target;
}

std::string without_escapes(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool is_escape =
        text.size() >= 3 && text[0] == '%' &&
        std::from_chars(text.begin() + 1, text.begin() + 3, byte, 16).ptr == text.begin() + 3;
    plain += is_escape ? static_cast<char>(byte) : text[0];
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return plain;
}

}  // namespace

std::optional<HttpUrl> HttpUrl::parse(std::string_view text) {
  const auto scheme_end = text.find("://");
  const auto scheme = lowercase(text.substr(0, scheme_end));
  if (scheme_end == text.npos || (scheme != "http" && scheme != "https")) return {};
  text.remove_prefix(scheme_end + 3);

  auto authority = text.substr(0, text.find_first_of("/?#"));
  HttpUrl url{.is_https = scheme == "https", .target = request_target(text.substr(authority.size()))};
  if (const auto at = authority.rfind('@'); at != authority.npos) {
    url.login = without_escapes(authority.substr(0, at));
    authority.remove_prefix(at + 1);
  }
  const auto address = parse_host_port(authority);
  if (!address || address->host.empty() || !is_printable(address->host)) return {};
  url.host = address->host;
  url.port = address->port.value_or(usual_port(url.is_https));
  return url;
}

std::optional<HttpUrl> HttpUrl::follow(std::string_view location) const {
  if (location.starts_with("//")) return parse(fmt::format("{}:{}", is_https ? "https" : "http", location));
  if (location.find(':') < location.find_first_of("/?#")) return parse(location);
  const auto path = target.substr(0, target.find('?'));
  const auto base = location.starts_with('/')   ? ""
                    : location.starts_with('?') ? path
                                                : path.substr(0, path.rfind('/') + 1);
  auto next = *this;
  next.target = request_target(base + std::string{location});
  return next;
}

std::string HttpUrl::authority() const {
  const auto whole = host_and_port(host, port);
  return port == usual_port(is_https) ? whole.substr(0, whole.rfind(':')) : whole;
}

std::string HttpUrl::str() const {
  return fmt::format("{}://{}{}", is_https ? "https" : "http", authority(),
                     target.substr(0, target.find('?')));
}

}  // namespace consul_sync
