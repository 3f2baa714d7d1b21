// Records of one type in a store, each decoded once for each time that it changes. One thread.
#pragma once

#include <functional>
#include <map>

#include "base/log.hpp"
#include "control/messages.hpp"
#include "coordination/store.hpp"

namespace gale::cluster {

template <class Value>
class Watched {
 public:
  using Decode = std::function<Value(const std::string& path, const std::string& text)>;

  explicit Watched(const coordination::Store& store)
      : Watched(store, [](const std::string& /*path*/, const std::string& text) {
          return control::decode<Value>(text);
        }) {}
  Watched(const coordination::Store& store, Decode decode) : store_(store), decode_(std::move(decode)) {}

  /// Null if there is no such record, or none that can be decoded, which is logged. Valid until that path
  /// is asked for again, or forgotten.
  const Value* get(const std::string& path) {
    const coordination::Record record = store_.get(path).value_or(coordination::Record{});
    Entry& entry = entries_[path];
    entry.is_wanted = true;
    if (std::exchange(entry.version, record.version) != record.version) {
      entry.value.reset();
      try {
        if (record.version != 0) entry.value = decode_(path, record.text);
      } catch (const std::exception& error) {
        log::warning("ignoring {} in ZooKeeper: {}", path, error.what());
      }
    }
    return entry.value ? &*entry.value : nullptr;
  }

  /// Those directly below the path.
  std::vector<const Value*> all(const std::string& path) {
    std::vector<const Value*> values;
    const std::string folder = path + '/';
    for (const std::string& name : store_.list(path)) {
      if (const Value* value = get(folder + name)) values.push_back(value);
    }
    return values;
  }

  /// Of the record as `get` last saw it.
  [[nodiscard]] std::uint64_t version_of(const std::string& path) const {
    return entries_.contains(path) ? entries_.at(path).version : 0;
  }

  /// Forgets those that were not asked for since the last call.
  void tidy() {
    for (auto entry = entries_.begin(); entry != entries_.end();)
      entry = std::exchange(entry->second.is_wanted, false) ? std::next(entry) : entries_.erase(entry);
  }

 private:
  struct Entry {
    std::uint64_t version = 0;
    std::optional<Value> value;
    bool is_wanted = false;
  };

  const coordination::Store& store_;
  Decode decode_;
  std::map<std::string, Entry> entries_;
};

}  // namespace gale::cluster
