// The three files that `gale init` writes: nimbus.yaml, supervisor.yaml and client.yaml. They hold keys.
#pragma once

#include <gale/description.hpp>
#include <optional>

#include "os/files.hpp"

namespace gale::cluster {

enum class Role : std::uint8_t { nimbus, supervisor, client };

inline constexpr std::uint32_t zookeeper_port = 2181;
inline constexpr std::uint32_t nimbus_port = 6627;

struct Address {
  std::string host;
  std::uint32_t port = 0;

  /// HOST or HOST:PORT; nothing for any other text.
  static std::optional<Address> parse(std::string_view text, std::uint32_t default_port);
  [[nodiscard]] std::string text() const { return host + ':' + std::to_string(port); }
};

/// Whether the text is a setting for Config::storage.
bool is_storage(std::string_view text);

/// What a role has no use for stays as it is here.
struct Config {
  Names nimbus;  ///< Each as HOST:PORT.
  std::string certificate;
  std::string token;  ///< The administrator's.

  Names zookeeper;  ///< Each as HOST:PORT.
  std::string zookeeper_root = "/gale";
  std::string host;  ///< Empty to have it found.
  std::string data_dir;
  std::string user = "gale";
  std::string storage = "nimbus";  ///< Or a folder, or s3://BUCKET/PREFIX.
  std::string s3_endpoint;
  std::string s3_region;
  std::string s3_access_key;
  std::string s3_secret_key;
  std::string supervisor_key;

  std::string listen;  ///< HOST:PORT
  std::string private_key;
  std::string master_key;

  std::vector<std::uint32_t> slots;
  std::string nimbus_public_key;
};

using Overrides = std::vector<std::pair<std::string, std::string>>;

/// Throws a UsageError with every fault, or if others than its owner may use the file.
Config read_config(const os::Path& file, Role role, const Overrides& overrides = {});

/// The role's file, with only what that role may know. `config` is that of Nimbus, with slots.
std::string config_text(const Config& config, Role role);

}  // namespace gale::cluster
