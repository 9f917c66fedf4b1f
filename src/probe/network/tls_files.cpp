#include "probe/network/tls_files.h"

#include <chrono>
#include <filesystem>
#include <system_error>

#include <fmt/format.h>
#include <openssl/ssl.h>

#include "base/text.h"
#include "http/tls.h"

namespace consul_sync::probing {

bool TlsMaterial::apply_to(SSL_CTX* connection) const {
  // As in Go, a trusted certificate need not be a root.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(connection), X509_V_FLAG_PARTIAL_CHAIN);
  if (authorities &&
      SSL_CTX_set1_verify_cert_store(connection, SSL_CTX_get_cert_store(authorities.get())) != 1)
    return false;
  if (!identity) return true;
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(identity.get(), static_cast<void*>(&chain));
  return SSL_CTX_use_cert_and_key(connection, SSL_CTX_get0_certificate(identity.get()),
                                  SSL_CTX_get0_privatekey(identity.get()), chain, 1) == 1;
}

Result<TlsMaterial> TlsFiles::material_for(const ProbeTls& tls, TimePoint now) {
  const auto authorities = tls.skip_verify ? nullptr : context_for({tls.ca_file, "", ""}, now);
  if (!authorities) return fail(authorities.error());
  const auto identity = tls.cert_file.empty() ? nullptr : context_for({"", tls.cert_file, tls.key_file}, now);
  if (!identity) return fail(identity.error());
  return TlsMaterial{*authorities, *identity};
}

Result<std::shared_ptr<SSL_CTX>> TlsFiles::context_for(const Paths& paths, TimePoint now) {
  auto& entry = entries_[paths];
  if (now >= entry.next_read) {
    entry.next_read = now + std::chrono::seconds{1};
    const auto read = read_again(paths, entry);
    const auto before = std::exchange(entry.problem, read ? "" : read.error().message);
    if (!read && entry.context && entry.problem != before && log_)
      log_(LogLevel::warning, entry.problem + "; probes go on with the certificates that were read before");
  }
  if (!entry.context) return fail(Error::Kind::invalid, entry.problem);
  return entry.context;
}

Result<> TlsFiles::read_again(const Paths& paths, Entry& entry) {
  const auto& [ca_file, cert_file, key_file] = paths;
  for (const auto& path : {ca_file, cert_file, key_file}) {
    // Reading a pipe would block every probe.
    if (std::error_code missing; std::filesystem::is_other(path, missing)) {
      return fail(Error::Kind::invalid,
                  fmt::format("cannot read {}: it is not a regular file", in_quotes(path)));
    }
  }
  auto read =
      consul::read_credentials({.ca_file = ca_file, .client_cert = cert_file, .client_key = key_file}, true);
  if (!read) return fail(read.error());
  if (entry.context && read->tls == entry.contents) return {};

  std::shared_ptr<SSL_CTX> context{SSL_CTX_new(TLS_client_method()), SSL_CTX_free};
  if (!context) return fail(Error::Kind::invalid, "OpenSSL could not make a TLS context");
  if (const auto loaded = http::load_certificates(context.get(), read->tls, cert_file.empty()); !loaded) {
    return fail(Error::Kind::invalid,
                fmt::format("cannot use {}: {}", in_quotes(cert_file.empty() ? ca_file : cert_file),
                            loaded.error().message));
  }
  entry.context = std::move(context);
  entry.contents = std::move(read->tls);
  return {};
}

}  // namespace consul_sync::probing
