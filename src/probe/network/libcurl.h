#pragma once

#include <memory>

#include <curl/curl.h>

#include "consul_sync/result.h"

namespace consul_sync::probing {

/// The functions of libcurl that the probes call. The library is not linked, because loading it and the
/// thirty libraries that it needs would slow every command, and most commands run no probe.
struct Libcurl {
  struct Symbol {
    void* address;
    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };
  Symbol find(const char* name);

  void* library{};
  const char* missing{};  ///< The name of a function that the library lacks.

  decltype(&curl_global_init) global_init = find("curl_global_init");
  decltype(&curl_easy_init) easy_init = find("curl_easy_init");
  decltype(&curl_easy_setopt) easy_setopt = find("curl_easy_setopt");
  decltype(&curl_easy_getinfo) easy_getinfo = find("curl_easy_getinfo");
  decltype(&curl_easy_strerror) easy_strerror = find("curl_easy_strerror");
  decltype(&curl_easy_cleanup) easy_cleanup = find("curl_easy_cleanup");
  decltype(&curl_multi_init) multi_init = find("curl_multi_init");
  decltype(&curl_multi_setopt) multi_setopt = find("curl_multi_setopt");
  decltype(&curl_multi_add_handle) multi_add_handle = find("curl_multi_add_handle");
  decltype(&curl_multi_remove_handle) multi_remove_handle = find("curl_multi_remove_handle");
  decltype(&curl_multi_socket_action) multi_socket_action = find("curl_multi_socket_action");
  decltype(&curl_multi_info_read) multi_info_read = find("curl_multi_info_read");
  decltype(&curl_multi_cleanup) multi_cleanup = find("curl_multi_cleanup");
  decltype(&curl_share_init) share_init = find("curl_share_init");
  decltype(&curl_share_setopt) share_setopt = find("curl_share_setopt");
  decltype(&curl_share_cleanup) share_cleanup = find("curl_share_cleanup");
  decltype(&curl_slist_append) slist_append = find("curl_slist_append");
  decltype(&curl_slist_free_all) slist_free_all = find("curl_slist_free_all");
  decltype(&curl_url) url = find("curl_url");
  decltype(&curl_url_set) url_set = find("curl_url_set");
  decltype(&curl_url_get) url_get = find("curl_url_get");
  decltype(&curl_url_cleanup) url_cleanup = find("curl_url_cleanup");
  decltype(&curl_free) free = find("curl_free");
};

/// Loads the library at the first call. It stays loaded.
Result<> load_libcurl();

/// Call this only after `load_libcurl` has succeeded.
const Libcurl& libcurl();

template <auto release>
struct CurlDeleter {
  void operator()(auto* object) const { (libcurl().*release)(object); }
};

/// Owns an object of libcurl. `release` is the member of `Libcurl` that frees it.
template <class Object, auto release>
using CurlPtr = std::unique_ptr<Object, CurlDeleter<release>>;

}  // namespace consul_sync::probing
