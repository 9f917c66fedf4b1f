#include <array>
#include <vector>

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include "config/functions/families.h"

namespace consul_sync::functions {
namespace {

using Bytes = std::vector<unsigned char>;

Bytes digest_of(Call& call, const EVP_MD* algorithm, std::string_view text) {
  call.budget().spend(30 + text.size() / 8);
  Bytes digest(EVP_MD_get_size(algorithm));
  if (EVP_Digest(text.data(), text.size(), digest.data(), nullptr, algorithm, nullptr) != 1) {
    call.fail_uncatchably("OpenSSL does not offer this hash here",
                          "check OpenSSL's configuration, such as its FIPS mode");
  }
  return digest;
}

std::string hexadecimal(std::span<const unsigned char> bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

Value hash_with(Call& call, const EVP_MD* algorithm) {
  return call.budget().text(hexadecimal(digest_of(call, algorithm, call.string(0))));
}

std::string namespace_bytes(Call& call) {
  constexpr std::array<std::string_view, 5> well_known{"dns", "url", "oid", "", "x500"};
  auto uuid = call.string(0);
  for (std::size_t i = 0; i < well_known.size(); ++i) {
    if (!uuid.empty() && uuid == well_known[i])
      uuid = fmt::format("6ba7b81{}-9dad-11d1-80b4-00c04fd430c8", i);
  }
  if (uuid.starts_with("urn:uuid:")) uuid.erase(0, uuid.rfind(':') + 1);
  if (uuid.starts_with('{') && uuid.ends_with('}')) uuid = uuid.substr(1, uuid.size() - 2);
  std::string bytes(16, '\0');
  std::size_t size = 0;
  const bool valid = OPENSSL_hexstr2buf_ex(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(),
                                           &size, uuid.c_str(), '-') == 1;
  // Clear OpenSSL's error queue, or a later TLS connection on this thread would report this error as its own.
  ERR_clear_error();
  if (!valid || size != bytes.size()) call.fail(0, "expected dns, url, oid, x500 or a UUID");
  return bytes;
}

}  // namespace

Value md5(Call& call) { return hash_with(call, EVP_md5()); }
Value sha1(Call& call) { return hash_with(call, EVP_sha1()); }
Value sha256(Call& call) { return hash_with(call, EVP_sha256()); }
Value sha512(Call& call) { return hash_with(call, EVP_sha512()); }

Value uuidv5(Call& call) {
  auto digest = digest_of(call, EVP_sha1(), namespace_bytes(call) + call.string(1));
  digest[6] = static_cast<unsigned char>((digest[6] & 0x0f) | 0x50);  // The version.
  digest[8] = static_cast<unsigned char>((digest[8] & 0x3f) | 0x80);  // The variant.
  auto uuid = hexadecimal(std::span{digest}.first(16));
  for (const auto dash : {8, 13, 18, 23}) uuid.insert(dash, "-");
  return call.budget().text(uuid);
}

}  // namespace consul_sync::functions
