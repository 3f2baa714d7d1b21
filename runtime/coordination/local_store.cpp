#include "coordination/local_store.hpp"

#include <set>

#include "storage/blob.hpp"

namespace gale::coordination {
namespace {

constexpr storage::BlobFormat record_format{"record", 1};
constexpr const char* extension = ".record";

}  // namespace

LocalStore::LocalStore(os::Path folder) : folder_(std::move(folder)) {
  if (!std::filesystem::exists(folder_)) return;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_)) {
    if (!entry.is_regular_file() || entry.path().extension() != extension) continue;
    records_[entry.path().lexically_relative(folder_).replace_extension()] = {
        storage::read_blob(entry, record_format), 1};
  }
}

std::optional<Record> LocalStore::get(const std::string& path) const {
  const auto found = records_.find(path);
  return found != records_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<std::string> LocalStore::list(const std::string& path) const {
  const std::string prefix = path + "/";
  std::set<std::string> names;
  for (auto at = records_.lower_bound(prefix); at != records_.end() && at->first.starts_with(prefix); ++at) {
    names.insert(at->first.substr(prefix.size(), at->first.find('/', prefix.size()) - prefix.size()));
  }
  return {names.begin(), names.end()};
}

bool LocalStore::compare_and_set(const std::string& path, std::uint64_t version, const std::string& text,
                                 Lifetime lifetime) {
  if (get(path).value_or(Record{}).version != version) return false;
  if (lifetime == Lifetime::durable) {
    storage::write_blob(folder_ / (path + extension), record_format, text);
  }
  records_[path] = {text, version + 1};
  ++changes_;
  return true;
}

void LocalStore::remove(const std::string& path) {
  std::filesystem::remove(folder_ / (path + extension));
  changes_ += records_.erase(path);
}

}  // namespace gale::coordination
