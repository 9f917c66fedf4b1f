#include "agent/router.h"

#include <algorithm>

#include "base/text.h"

namespace consul_sync::mocks {

std::string cleaned_path(std::string_view path) {
  std::string clean;
  for (auto rest = path; !rest.empty();) {
    const auto segment = rest.substr(0, rest.find('/'));
    rest.remove_prefix(std::min(segment.size() + 1, rest.size()));
    if (segment == "..") {
      clean.resize(clean.empty() ? 0 : clean.rfind('/'));
    } else if (!segment.empty() && segment != ".") {
      clean.append("/").append(segment);
    }
  }
  return clean.empty() || path.ends_with('/') ? clean + '/' : clean;
}

Answer<> pass_router(Profile profile, std::string_view sent, std::string_view decoded) {
  if (!is_printable(decoded)) return refuse(400);
  const auto path = profile == Profile::v1_7 ? decoded : sent;
  if (cleaned_path(path) != path) return refuse(profile == Profile::v1_7 ? 301 : 307);
  return {};
}

Answer<> pass_router(Profile profile, std::string_view id) {
  return pass_router(profile, "/", std::string{"/v1/"}.append(id));
}

}  // namespace consul_sync::mocks
