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

  const char* missing = nullptr;
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function == nullptr) missing = name;
  };
  Libcurl curl{};
  find(curl.global_init, "curl_global_init");
  find(curl.easy_init, "curl_easy_init");
  find(curl.easy_setopt, "curl_easy_setopt");
  find(curl.easy_getinfo, "curl_easy_getinfo");
  find(curl.easy_strerror, "curl_easy_strerror");
  find(curl.easy_cleanup, "curl_easy_cleanup");
  find(curl.multi_init, "curl_multi_init");
  find(curl.multi_setopt, "curl_multi_setopt");
  find(curl.multi_add_handle, "curl_multi_add_handle");
  find(curl.multi_remove_handle, "curl_multi_remove_handle");
  find(curl.multi_socket_action, "curl_multi_socket_action");
  find(curl.multi_info_read, "curl_multi_info_read");
  find(curl.multi_cleanup, "curl_multi_cleanup");
  find(curl.share_init, "curl_share_init");
  find(curl.share_setopt, "curl_share_setopt");
  find(curl.share_cleanup, "curl_share_cleanup");
  find(curl.slist_append, "curl_slist_append");
  find(curl.slist_free_all, "curl_slist_free_all");
  find(curl.url, "curl_url");
  find(curl.url_set, "curl_url_set");
  find(curl.url_get, "curl_url_get");
  find(curl.url_cleanup, "curl_url_cleanup");
  find(curl.free, "curl_free");
  if (missing != nullptr) return refuse(fmt::format("it has no {}", missing));
  if (const auto code = curl.global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK)
    return refuse(curl.easy_strerror(code));
  return curl;
}

const Result<Libcurl>& opened_libcurl() {
  static const auto opened = open_libcurl();
  return opened;
}

}  // namespace

Result<> load_libcurl() {
  if (!opened_libcurl()) return fail(opened_libcurl().error());
  return {};
}

const Libcurl& libcurl() { return opened_libcurl().value(); }

}  // namespace consul_sync::probing
