// Writes the files that config.cpp reads.
#include <absl/strings/str_replace.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/stlemitter.h>

#include "cluster/config.hpp"
#include "cluster/keys.hpp"

namespace gale::cluster {
namespace {

class Page {
 public:
  explicit Page(const char* title) : text_(title) {}

  template <class Value>
  void add(const char* key, const Value& value, const char* comment = nullptr) {
    YAML::Emitter yaml;
    yaml.SetSeqFormat(YAML::Flow);
    yaml << YAML::BeginMap << key << value << YAML::EndMap;
    if (comment != nullptr) text_ += std::string("\n# ") + comment + '\n';
    text_ += absl::StrReplaceAll(yaml.c_str(), {{"${", "$${"}}) + '\n';
  }
  void add_pem(const std::string& key, const std::string& pem) {
    text_ += key + ": |" + absl::StrReplaceAll('\n' + pem.substr(0, pem.size() - 1), {{"\n", "\n  "}}) + '\n';
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void add_daemon(Page& page, const Config& config, const std::string& role) {
  page.add("zookeeper", config.zookeeper);
  page.add("data_dir", config.data_dir + '/' + role);
  if (!config.host.empty()) page.add("host", config.host);
  page.add("user", config.user, "Whom it becomes if root starts it.");
  page.add("storage", config.storage,
           "For packages, checkpoints and dead letters: nimbus, a folder that all hosts share, or "
           "s3://BUCKET/PREFIX.");
  if (!config.s3_endpoint.empty()) page.add("s3_endpoint", config.s3_endpoint);
  if (!config.s3_region.empty()) page.add("s3_region", config.s3_region);
  if (!config.s3_access_key.empty()) page.add("s3_access_key", config.s3_access_key);
  if (!config.s3_secret_key.empty()) page.add("s3_secret_key", config.s3_secret_key);
}

}  // namespace

std::string config_text(const Config& config, Role role) {
  constexpr const char* keys = "Keys. Keep this file to its owner.";
  if (role == Role::client) {
    Page page(
        "# For --cluster or GALE_CLUSTER. Whoever has this file can run code on the cluster.\nrole: "
        "client\n");
    page.add("nimbus", config.nimbus);
    page.add("token", config.token, keys);
    page.add_pem("certificate", config.certificate);
    return page.text();
  }
  if (role == Role::nimbus) {
    Page page("# For `gale nimbus`.\nrole: nimbus\n");
    page.add("listen", config.listen);
    add_daemon(page, config, "nimbus");
    page.add("token", config.token, keys);
    page.add("master_key", config.master_key);
    page.add_pem("private_key", config.private_key);
    page.add_pem("certificate", config.certificate);
    return page.text();
  }
  Page page("# For `gale supervisor`, on every machine that is to run workers.\nrole: supervisor\n");
  page.add("nimbus", config.nimbus);
  add_daemon(page, config, "supervisor");
  page.add("slots", config.slots, "A port for each worker. Each also uses the ports 100 and 200 above it.");
  page.add("supervisor_key", supervisor_key_of(config.master_key), keys);
  page.add("nimbus_public_key", public_key_of(signing_key_of(config.master_key)));
  page.add_pem("certificate", config.certificate);
  return page.text();
}

}  // namespace gale::cluster
