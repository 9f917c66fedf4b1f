#include "probe/network/libcurl.h"

#include <string_view>

#include <dlfcn.h>
#include <fmt/format.h>

namespace consul_sync::probing {
namespace {

Result<Libcurl> open_libcurl() {
  const auto refuse = [](std::string_view reason) {
    return fail(
        Error::Kind::invalid,
        fmt::format("consul-sync cannot probe, because it cannot load libcurl ({}); install libcurl4, "
                    "and restart consul-sync",
                    reason));
  };
  void* library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return refuse(dlerror());

  Libcurl curl{library};
  if (curl.missing != nullptr) return refuse(fmt::format("it has no {}", curl.missing));
  if (const auto code = curl.global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK)
    return refuse(curl.easy_strerror(code));
  return curl;
}

const Result<Libcurl>& opened_libcurl() {
  static const auto opened = open_libcurl();
  return opened;
}

}  // namespace

Libcurl::Symbol Libcurl::find(const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) missing = name;
  return {address};
}

Result<> load_libcurl() {
  if (!opened_libcurl()) return fail(opened_libcurl().error());
  return {};
}

const Libcurl& libcurl() { return opened_libcurl().value(); }

}  // namespace consul_sync::probing
