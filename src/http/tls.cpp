#include "http/tls.h"

#include <memory>
#include <utility>
#include <vector>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace consul_sync::http {
namespace {

template <class T, auto release>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(release), release>>;
using Certificate = Owned<X509, X509_free>;

Owned<BIO, BIO_free_all> reader_of(const std::string& text) {
  return Owned<BIO, BIO_free_all>{BIO_new_mem_buf(text.data(), static_cast<int>(text.size()))};
}

// Without this, OpenSSL would ask at the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

std::vector<Certificate> certificates_in(const std::string& pem) {
  const auto reader = reader_of(pem);
  std::vector<Certificate> certificates;
  while (auto* next = PEM_read_bio_X509(reader.get(), nullptr, no_passphrase, nullptr))
    certificates.emplace_back(next);
  return certificates;
}

Result<> trust(SSL_CTX* context, const std::vector<std::string>& authorities) {
  if (authorities.empty()) {
    SSL_CTX_set_default_verify_paths(context);
    return {};
  }
  bool any = false;
  for (const auto& pem : authorities) {
    for (const auto& certificate : certificates_in(pem)) {
      any |= X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate.get()) == 1;
    }
  }
  if (!any) return fail(Error::Kind::invalid, "the CA file or directory holds no PEM certificate");
  return {};
}

Result<> present(SSL_CTX* context, const Certificates& tls) {
  if (tls.certificate.empty() && tls.key.empty()) return {};
  const auto chain = certificates_in(tls.certificate);
  if (chain.empty() || SSL_CTX_use_certificate(context, chain.front().get()) != 1) {
    return fail(Error::Kind::invalid, "the client certificate file holds no usable PEM certificate");
  }
  for (std::size_t i = 1; i < chain.size(); ++i) SSL_CTX_add1_chain_cert(context, chain[i].get());
  const Owned<EVP_PKEY, EVP_PKEY_free> key{
      PEM_read_bio_PrivateKey(reader_of(tls.key.reveal()).get(), nullptr, no_passphrase, nullptr)};
  if (!key)
    return fail(Error::Kind::invalid, "the client key file holds no PEM key, or one with a passphrase");
  if (SSL_CTX_use_PrivateKey(context, key.get()) != 1 || SSL_CTX_check_private_key(context) != 1) {
    return fail(Error::Kind::invalid, "the client key does not belong to the client certificate");
  }
  return {};
}

}  // namespace

Result<> load_certificates(SSL_CTX* context, const Certificates& tls, bool verify) {
  auto result = present(context, tls);
  if (result && verify) result = trust(context, tls.authorities);
  // Reading PEM to its end leaves an error queued, which the next read on this thread would take for its own.
  ERR_clear_error();
  return result;
}

Result<TlsContext> TlsContext::make(const Certificates& tls, std::string peer, bool verify) {
  TlsContext made;
  made.context_ = {SSL_CTX_new(TLS_client_method()), SSL_CTX_free};
  auto* context = made.context_.get();
  if (context == nullptr) return fail(Error::Kind::invalid, "OpenSSL could not make a TLS context");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_verify(context, verify ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, nullptr);
  auto* parameters = SSL_CTX_get0_param(context);
  // As in Go, a trusted certificate need not be a root.
  X509_VERIFY_PARAM_set_flags(parameters, X509_V_FLAG_PARTIAL_CHAIN);
  X509_VERIFY_PARAM_set_hostflags(parameters, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  if (X509_VERIFY_PARAM_set1_ip_asc(parameters, peer.c_str()) != 1) {
    if (X509_VERIFY_PARAM_set1_host(parameters, peer.c_str(), peer.size()) != 1)
      return fail(Error::Kind::invalid, "the TLS server name is not a host name or an address");
    made.server_name_ = std::move(peer);
  }
  return load_certificates(context, tls, verify).map([&] { return std::move(made); });
}

TlsSession TlsContext::session_on(int socket) const {
  TlsSession session{SSL_new(context_.get()), SSL_free};
  if (!session || SSL_set_fd(session.get(), socket) != 1) return nullptr;
  if (!server_name_.empty()) SSL_set_tlsext_host_name(session.get(), server_name_.c_str());
  return session;
}

std::string rejection_in(const SSL& session) {
  const auto result = SSL_get_verify_result(&session);
  const bool refused = SSL_get_verify_mode(&session) != SSL_VERIFY_NONE && result != X509_V_OK;
  return refused ? X509_verify_cert_error_string(result) : "";
}

}  // namespace consul_sync::http
