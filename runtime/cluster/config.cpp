#include "cluster/config.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "base/secrets.hpp"
#include "cluster/keys.hpp"
#include "control/assignment.hpp"
#include "topology/section.hpp"
#include "topology/yaml.hpp"

namespace gale::cluster {
namespace {

using topology::Node;
using topology::Section;
using topology::Setting;

const Names role_names{"nimbus", "supervisor", "client"};

Names keys_of(Role role) {
  if (role == Role::client) return {"role", "nimbus", "certificate", "token"};
  Names keys{"role",    "zookeeper",   "zookeeper_root", "host",          "data_dir",      "user",
             "storage", "s3_endpoint", "s3_region",      "s3_access_key", "s3_secret_key", "certificate"};
  if (role == Role::nimbus)
    keys.insert(keys.end(), {"listen", "private_key", "token", "master_key"});
  else
    keys.insert(keys.end(), {"nimbus", "slots", "nimbus_public_key", "supervisor_key"});
  return keys;
}

bool is_made_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return absl::ascii_isalnum(c) || punctuation.find(c) != std::string_view::npos;
  });
}

bool is_key(std::string_view text) {
  return text.size() == 64 && std::ranges::all_of(text, absl::ascii_isxdigit);
}
bool is_token(std::string_view text) { return text.size() >= 16 && is_made_of(text, "-._~+/="); }
bool is_pem(std::string_view text) { return text.find("-----BEGIN ") != std::string_view::npos; }
bool is_host(std::string_view text) { return is_made_of(text, ".-_"); }
bool is_folder(std::string_view text) { return text.starts_with('/'); }
bool is_node(std::string_view text) {
  return is_folder(text) && is_made_of(text, "/-_") && !text.ends_with('/');
}
bool is_url(std::string_view text) { return text.starts_with("http://") || text.starts_with("https://"); }
bool is_text(std::string_view text) { return !text.empty(); }

class Reader {
 public:
  Reader(const Node& root, Role role, topology::Diagnostics& diagnostics)
      : section_(root, "the file", keys_of(role), diagnostics), diagnostics_(diagnostics) {}

  /// Sets `value`, if the key is there.
  void optional(const std::string& key, std::string& value, bool (*is_valid)(std::string_view),
                const char* wanted) {
    if (const auto setting = section_.find(key)) value = checked(*setting, is_valid, wanted);
  }

  std::string required(const std::string& key, bool (*is_valid)(std::string_view), const char* wanted) {
    const auto setting = section_.require(key);
    return setting ? checked(*setting, is_valid, wanted) : "";
  }

  std::string secret(const std::string& key, bool (*is_valid)(std::string_view), const char* wanted,
                     bool is_required = true) {
    const auto setting = is_required ? section_.require(key) : section_.find(key);
    if (!setting) return "";
    std::string text = checked({setting->node(), "'" + key + "'", diagnostics_, true}, is_valid, wanted);
    remember_secret(text);
    return text;
  }

  Names addresses(const std::string& key, std::uint32_t default_port) {
    Names all;
    for_each_item(key, [&](const Setting& setting, std::string_view item) {
      if (const auto address = Address::parse(item, default_port))
        all.push_back(address->text());
      else
        setting.refuse("HOST or HOST:PORT");
    });
    return all;
  }

  std::vector<std::uint32_t> slots() {
    constexpr std::uint32_t step = control::Links::port_step;
    std::vector<std::uint32_t> ports;
    std::set<std::uint32_t> taken;
    for_each_item("slots", [&](const Setting& setting, std::string_view item) {
      std::uint32_t port = 0;
      if (!absl::SimpleAtoi(std::string(item), &port) || port < 1024 || port > 65'535 - 2 * step) {
        setting.refuse("a list of ports from 1024 to 65335, such as [6700, 6701]");
      } else if (!taken.insert(port).second || !taken.insert(port + step).second ||
                 !taken.insert(port + 2 * step).second) {
        diagnostics_.error(setting.line(),
                           "the slot {} overlaps another: each also uses the ports {} and {} above its own",
                           port, step, 2 * step);
      }
      ports.push_back(port);
    });
    return ports;
  }

 private:
  static std::string checked(const Setting& setting, bool (*is_valid)(std::string_view), const char* wanted) {
    const std::optional<std::string> text = setting.text();
    if (text && !is_valid(*text)) setting.refuse(wanted);
    return text.value_or("");
  }

  /// A list, or one text with commas.
  template <class Visit>
  void for_each_item(const std::string& key, Visit visit) {
    const auto setting = section_.require(key);
    if (!setting) return;
    const std::vector<Setting> items = setting->one_or_more();
    if (items.empty()) diagnostics_.error(setting->line(), "'{}' is empty", key);
    for (const Setting& item : items) {
      const std::optional<std::string> text = item.text();
      for (const std::string& part : text ? Names(absl::StrSplit(*text, ',')) : Names())
        visit(item, std::string(absl::StripAsciiWhitespace(part)));
    }
  }

  Section section_;
  topology::Diagnostics& diagnostics_;
};

std::string read_private_file(const os::Path& file) {
  using std::filesystem::perms;
  try {
    std::string text = os::read_file(file, topology::max_file_bytes + 1);
    if ((std::filesystem::status(file).permissions() & (perms::group_all | perms::others_all)) == perms::none)
      return text;
  } catch (const std::system_error& error) {
    throw UsageError("{}", error.what());
  }
  throw UsageError("{0} holds keys, and others than its owner may use it; run: chmod 600 {0}", file.string());
}

Node with_overrides(const Node& root, const Overrides& overrides) {
  std::vector<Node> entries(root.children().begin(), root.children().end());
  for (const auto& [key, value] : overrides) {
    std::erase_if(entries, [&](const Node& entry) { return entry.key == key; });
    entries.push_back({.kind = Node::Kind::scalar,
                       .line = topology::command_line,
                       .key = key,
                       .text = value,
                       .plain = true});
  }
  return root.with(std::move(entries));
}

void check_role(const Node& root, Role role, topology::Diagnostics& diagnostics) {
  const std::string& wanted = role_names[static_cast<std::size_t>(role)];
  const Node* const entry = root.find("role");
  if (entry == nullptr) diagnostics.fatal(1, "this is no {}.yaml of 'gale init': it has no 'role'", wanted);
  const auto found = Setting(*entry, "'role'", diagnostics).choice(role_names);
  if (found && role_names[*found] != wanted)
    diagnostics.fatal(entry->line, "this is the file for a {}; use {}.yaml here", role_names[*found], wanted);
}

void read_daemon(Reader& reader, Config& config) {
  config.zookeeper = reader.addresses("zookeeper", zookeeper_port);
  reader.optional("zookeeper_root", config.zookeeper_root, is_node, "a path such as /gale");
  reader.optional("host", config.host, is_host, "a host name or an IPv4 address");
  config.data_dir = reader.required("data_dir", is_folder, "an absolute path");
  reader.optional("user", config.user, is_text, "a user's name");
  reader.optional("storage", config.storage, is_storage, "nimbus, an absolute path, or s3://BUCKET/PREFIX");
  reader.optional("s3_endpoint", config.s3_endpoint, is_url, "a URL that starts with https:// or http://");
  reader.optional("s3_region", config.s3_region, is_host, "a region such as us-east-1");
  config.s3_access_key = reader.secret("s3_access_key", is_text, "text", false);
  config.s3_secret_key = reader.secret("s3_secret_key", is_text, "text", false);
}

}  // namespace

std::optional<Address> Address::parse(std::string_view text, std::uint32_t default_port) {
  const std::size_t colon = text.find(':');
  Address address{std::string(text.substr(0, colon)), default_port};
  if (colon != std::string_view::npos &&
      !absl::SimpleAtoi(std::string(text.substr(colon + 1)), &address.port))
    return std::nullopt;
  return is_host(address.host) && address.port > 0 && address.port <= 65'535 ? std::optional(address)
                                                                             : std::nullopt;
}

bool is_storage(std::string_view text) {
  return text == "nimbus" || is_folder(text) || text.starts_with("file:///") ||
         (text.starts_with("s3://") && is_host(text.substr(5, text.find('/', 5) - 5)));
}

Config read_config(const os::Path& file, Role role, const Overrides& overrides) {
  topology::Diagnostics diagnostics(file);
  const topology::Parameters none;
  const topology::Environment environment = [](const std::string& name) {
    const char* const value = ::secure_getenv(name.c_str());
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  };
  topology::Substitution substitution(none, environment, diagnostics);
  const Node root =
      with_overrides(topology::parse_yaml(read_private_file(file), substitution, diagnostics), overrides);
  check_role(root, role, diagnostics);

  constexpr const char* a_key = "the 64 hexadecimal digits that 'gale init' wrote";
  Reader reader(root, role, diagnostics);
  Config config;
  config.certificate = reader.required("certificate", is_pem, "a certificate as PEM");
  if (role != Role::nimbus) config.nimbus = reader.addresses("nimbus", nimbus_port);
  if (role != Role::supervisor)
    config.token = reader.secret("token", is_token, "at least 16 letters and digits");
  if (role != Role::client) read_daemon(reader, config);
  if (role == Role::nimbus) {
    config.listen = reader.required(
        "listen", [](std::string_view text) { return Address::parse(text, 0).has_value(); }, "ADDRESS:PORT");
    config.private_key = reader.secret("private_key", is_pem, "a key as PEM");
    config.master_key = reader.secret("master_key", is_key, a_key);
    config.supervisor_key = supervisor_key_of(config.master_key);
  }
  if (role == Role::supervisor) {
    config.slots = reader.slots();
    config.nimbus_public_key = reader.required("nimbus_public_key", is_key, a_key);
    config.supervisor_key = reader.secret("supervisor_key", is_key, a_key);
  }
  static_cast<void>(diagnostics.finish());
  return config;
}

}  // namespace gale::cluster
