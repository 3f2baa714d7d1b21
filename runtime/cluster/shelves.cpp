#include "cluster/shelves.hpp"

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "base/secrets.hpp"
#include "cluster/keys.hpp"
#include "storage/places.hpp"

namespace gale::cluster {
namespace {

using control::Place;

std::string or_else(const std::string& setting, const char* variable, const std::string& last = "") {
  const char* const value = ::secure_getenv(variable);
  return !setting.empty() ? setting : value != nullptr && *value != '\0' ? value : last;
}

Place bucket_of(const Config& config) {
  const std::string key = or_else(config.s3_access_key, "AWS_ACCESS_KEY_ID");
  const std::string secret = or_else(config.s3_secret_key, "AWS_SECRET_ACCESS_KEY");
  if (key.empty() || secret.empty())
    throw UsageError(
        "{} needs 's3_access_key' and 's3_secret_key', or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        config.storage);
  remember_secret(secret);
  const std::string region = or_else(config.s3_region, "AWS_REGION", "us-east-1");
  const std::string endpoint =
      or_else(config.s3_endpoint, "AWS_ENDPOINT_URL", "https://s3." + region + ".amazonaws.com");
  const Names names = absl::StrSplit(config.storage.substr(5), '/', absl::SkipEmpty());
  Place place{.root = std::string(absl::StripSuffix(endpoint, "/")) + '/' + names.front(),
              .kind = Place::Kind::s3,
              .credentials = key + ':' + secret,
              .region = region};
  for (const std::string& name : std::span(names).subspan(1)) place = place / name;
  return place;
}

Place root_of(const Config& config) {
  if (config.storage.starts_with("s3://")) return bucket_of(config);
  if (config.storage != "nimbus") return {std::string(absl::StripPrefix(config.storage, "file://"))};
  if (!config.master_key.empty()) return {config.data_dir + "/storage"};
  if (config.nimbus.size() > 1)
    throw UsageError("several Nimbuses need a 'storage' that they share: a folder, or s3://BUCKET/PREFIX");
  return {.root = "https://" + config.nimbus.front() + "/api/v1/blobs",
          .kind = Place::Kind::nimbus,
          .credentials = supervisor_token_of(config.supervisor_key),
          .certificate = config.certificate};
}

}  // namespace

Shelves::Shelves(const Config& config) : root_(root_of(config)), supervisor_key_(config.supervisor_key) {}

Place Shelves::topology(const std::string& name) const {
  Place place = root_ / "topologies" / name;
  if (place.kind == Place::Kind::nimbus) place.credentials = storage_token_of(supervisor_key_, name);
  return place;
}

Place Shelves::state(const topology::Plan& plan) const {
  return plan.checkpoint_folder.empty() ? topology(plan.name) : Place{plan.checkpoint_folder} / plan.name;
}

bool has_mark(const Place& place, const std::string& mark) {
  try {
    static_cast<void>(storage::open(place)->get(mark));
    return true;
  } catch (const std::system_error& error) {
    if (!storage::is_missing(error)) throw;
    return false;
  }
}

void put_mark(const Place& place, const std::string& mark) { storage::open(place)->put(mark, "", ""); }

}  // namespace gale::cluster
