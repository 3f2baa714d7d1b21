#include "cluster/keys.hpp"

#include <absl/strings/escaping.h>
#include <arpa/inet.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <array>
#include <memory>

#include "base/error.hpp"
#include "os/random.hpp"

namespace gale::cluster {
namespace {

template <class T, auto release>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(release), release>>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Signer = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* room_in(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

void must(bool worked) {
  if (!worked) throw Error("OpenSSL failed to make or use a key");
}

std::string digest(std::string_view bytes, const EVP_MD* kind) {
  std::string sum(EVP_MD_get_size(kind), '\0');
  must(EVP_Digest(bytes.data(), bytes.size(), room_in(sum), nullptr, kind, nullptr) == 1);
  return sum;
}

std::string derive(const std::string& key, std::string_view purpose) {
  std::string derived(32, '\0');
  must(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(purpose), purpose.size(),
            room_in(derived), nullptr) != nullptr);
  return absl::BytesToHexString(derived);
}

Key ed25519(const std::string& key, decltype(EVP_PKEY_new_raw_private_key) make) {
  const std::string raw = absl::HexStringToBytes(key);
  Key made(make(EVP_PKEY_ED25519, nullptr, bytes_of(raw), raw.size()));
  must(made != nullptr);
  return made;
}

template <class Write>
std::string pem(Write write) {
  const Owned<BIO, BIO_free> memory(BIO_new(BIO_s_mem()));
  must(write(memory.get()) == 1);
  char* text = nullptr;
  const std::size_t size = BIO_get_mem_data(memory.get(), &text);
  return {text, size};
}

}  // namespace

std::string new_key() { return absl::BytesToHexString(os::random_key()); }
std::string new_id() { return fmt::format("{:016x}", os::random_bits()); }
std::string sha256(std::string_view bytes) { return absl::BytesToHexString(digest(bytes, EVP_sha256())); }

bool is_same_secret(std::string_view one, std::string_view other) {
  return one.size() == other.size() && CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0;
}

std::string signing_key_of(const std::string& master_key) { return derive(master_key, "signing"); }
std::string nimbus_login_of(const std::string& master_key) {
  return "nimbus:" + derive(master_key, "zookeeper");
}
std::string supervisor_key_of(const std::string& master_key) { return derive(master_key, "supervisor"); }
std::string supervisor_login_of(const std::string& supervisor_key) {
  return "supervisor:" + derive(supervisor_key, "zookeeper");
}
std::string supervisor_token_of(const std::string& supervisor_key) { return derive(supervisor_key, "token"); }

std::string storage_token_of(const std::string& supervisor_key, const std::string& topology) {
  return derive(supervisor_key, "storage/" + topology);
}

std::string link_key_of(const std::string& supervisor_key, const std::string& deployment,
                        std::uint32_t generation) {
  return absl::HexStringToBytes(derive(supervisor_key, fmt::format("links/{}/{}", deployment, generation)));
}

std::string zookeeper_identity_of(const std::string& login) {
  return login.substr(0, login.find(':') + 1) + absl::Base64Escape(digest(login, EVP_sha1()));
}

std::string public_key_of(const std::string& signing_key) {
  std::string raw(32, '\0');
  std::size_t size = raw.size();
  must(EVP_PKEY_get_raw_public_key(ed25519(signing_key, EVP_PKEY_new_raw_private_key).get(), room_in(raw),
                                   &size) == 1);
  return absl::BytesToHexString(raw);
}

std::string signature_of(std::string_view text, const std::string& signing_key) {
  const Key key = ed25519(signing_key, EVP_PKEY_new_raw_private_key);
  const Signer signer(EVP_MD_CTX_new());
  std::string signature(64, '\0');
  std::size_t size = signature.size();
  must(EVP_DigestSignInit(signer.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
       EVP_DigestSign(signer.get(), room_in(signature), &size, bytes_of(text), text.size()) == 1);
  return absl::Base64Escape(signature);
}

bool is_signature_of(std::string_view text, const std::string& signature, const std::string& public_key) {
  const Key key = ed25519(public_key, EVP_PKEY_new_raw_public_key);
  const Signer signer(EVP_MD_CTX_new());
  std::string raw;
  return absl::Base64Unescape(signature, &raw) &&
         EVP_DigestVerifyInit(signer.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
         EVP_DigestVerify(signer.get(), bytes_of(raw), raw.size(), bytes_of(text), text.size()) == 1;
}

Certificate new_certificate(const Names& hosts) {
  const Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const Owned<X509, X509_free> certificate(X509_new());
  X509* const x509 = certificate.get();
  std::string names;
  for (const std::string& host : hosts) {
    in_addr address{};
    names += fmt::format("{}{}:{}", names.empty() ? "" : ",",
                         ::inet_pton(AF_INET, host.c_str(), &address) == 1 ? "IP" : "DNS", host);
  }
  const Owned<X509_EXTENSION, X509_EXTENSION_free> alternatives(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names.c_str()));
  constexpr long day = 24L * 60 * 60;
  must(key && certificate && alternatives && X509_set_version(x509, X509_VERSION_3) == 1 &&
       ASN1_INTEGER_set_uint64(X509_get_serialNumber(x509), os::random_bits()) == 1 &&
       X509_gmtime_adj(X509_getm_notBefore(x509), -day) != nullptr &&
       X509_gmtime_adj(X509_getm_notAfter(x509), 20 * 365 * day) != nullptr &&
       X509_NAME_add_entry_by_txt(X509_get_subject_name(x509), "CN", MBSTRING_ASC, bytes_of("Gale Nimbus"),
                                  -1, -1, 0) == 1 &&
       X509_set_issuer_name(x509, X509_get_subject_name(x509)) == 1 &&
       X509_add_ext(x509, alternatives.get(), -1) == 1 && X509_set_pubkey(x509, key.get()) == 1 &&
       X509_sign(x509, key.get(), EVP_sha256()) > 0);
  return {pem([&](BIO* out) { return PEM_write_bio_X509(out, x509); }), pem([&](BIO* out) {
            return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace gale::cluster
