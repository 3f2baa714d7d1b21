// A cluster's keys, all as hexadecimal text. Each is derived from the one above it, and tells nothing of
// that:
//
//   master key                  only Nimbus has it
//     signing key               for deployments; supervisors have its public half
//     Nimbus's ZooKeeper login
//     supervisor key            Nimbus and supervisors have it
//       supervisors' ZooKeeper login, and their token for Nimbus
//       a topology's token for its own storage, and the key for its links
#pragma once

#include <gale/description.hpp>
#include <string>
#include <string_view>

namespace gale::cluster {

std::string new_key();
/// Short, and no secret.
std::string new_id();
std::string sha256(std::string_view bytes);
/// It takes the same time wherever they differ.
bool is_same_secret(std::string_view one, std::string_view other);

std::string signing_key_of(const std::string& master_key);
std::string nimbus_login_of(const std::string& master_key);
std::string supervisor_key_of(const std::string& master_key);
std::string supervisor_login_of(const std::string& supervisor_key);
std::string supervisor_token_of(const std::string& supervisor_key);
std::string storage_token_of(const std::string& supervisor_key, const std::string& topology);
/// Unlike the others, 32 plain bytes.
std::string link_key_of(const std::string& supervisor_key, const std::string& deployment,
                        std::uint32_t generation);

/// What an ACL of ZooKeeper has for a login.
std::string zookeeper_identity_of(const std::string& login);

// Ed25519.
std::string public_key_of(const std::string& signing_key);
std::string signature_of(std::string_view text, const std::string& signing_key);
bool is_signature_of(std::string_view text, const std::string& signature, const std::string& public_key);

/// As PEM.
struct Certificate {
  std::string certificate;
  std::string private_key;
};

/// Self-signed, for these host names and addresses.
Certificate new_certificate(const Names& hosts);

}  // namespace gale::cluster
