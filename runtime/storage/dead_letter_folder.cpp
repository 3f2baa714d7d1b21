#include "storage/dead_letter_folder.hpp"

#include <absl/time/clock.h>
#include <absl/time/time.h>

#include <gale/kit/key_hash.hpp>

#include "base/error.hpp"
#include "os/random.hpp"
#include "storage/blob.hpp"
#include "wire/codec.hpp"

namespace gale::storage {
namespace {

/// Each file is a msgpack array.
constexpr BlobFormat format{"dead-letters", 1};

std::string fresh_name() {
  return fmt::format("{}.{:016x}", absl::ToUnixMicros(absl::Now()), os::random_bits());
}

Data record_of(const DeadLetter& letter, const std::string& run, const std::string& time) {
  const Value earlier = letter.replayed;
  const std::string id = earlier.is_null() ? fmt::format("{:016x}", kit::hash_value(run, letter.identity))
                                           : std::string(earlier["id"].text());
  Data::Pairs record{{"id", id},
                     {"time", time},
                     {"component", letter.component},
                     {"task", letter.task},
                     {"reason", letter.reason},
                     {"attempts", letter.attempts},
                     {"tuple", letter.tuple}};
  if (!letter.input.is_null()) record.emplace_back("input", letter.input);
  const Value source = earlier.is_null() ? Value(letter.source) : earlier["source"];
  if (!source.is_null()) record.emplace_back("source", source);
  if (!earlier.is_null())
    record.emplace_back("replays", earlier["replays"].is_null() ? 1 : earlier["replays"].integer() + 1);
  return Data::map(std::move(record));
}

void read_each(const Blobs& files, const std::string& ending,
               const std::function<void(const std::string&, Values)>& visit) {
  wire::Decoder decoder;
  std::string faults;
  for (const std::string& name : files.list()) {
    if (!name.ends_with(ending)) continue;
    std::string content;
    try {
      content = read_blob(files, name, format);
    } catch (const Unreachable&) {
      throw;
    } catch (const std::exception& error) {
      // Another process may have tidied it away.
      if (!is_missing(error)) faults += fmt::format("{}{}", faults.empty() ? "" : "\n", error.what());
      continue;
    }
    visit(name, decoder.decode(content, max_stored_nesting));
  }
  if (!faults.empty()) throw Error("{}", faults);
}

}  // namespace

void DeadLetterFolder::store(std::span<const DeadLetter> letters) {
  const std::scoped_lock lock(mutex_);
  if (!opened_) {
    stored_ = removed_keys();
    for_each([&](Value record) { stored_.insert(key_of(record)); });
    opened_ = true;
  }
  const std::string time = absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone());
  std::vector<Data> records;
  Keys keys;
  for (const DeadLetter& letter : letters) {
    Data record = record_of(letter, run_, time);
    const std::string key = key_of(record);
    if (!stored_.contains(key) && keys.insert(key).second) records.push_back(std::move(record));
  }
  if (records.empty()) return;
  write_blob(*files_, fmt::format("{}.{}.letters", fresh_name(), run_), format,
             pack_list(Data::list(std::move(records)).items()));
  stored_.merge(keys);
}

void DeadLetterFolder::remove(const Names& keys) {
  write_blob(*files_, fresh_name() + ".removed", format, pack_list(Data::list_of(keys).items()));
}

std::vector<Data> DeadLetterFolder::requested(const std::string& request) const {
  std::vector<Data> records;
  if (request.empty()) return records;
  const Keys removed = removed_keys();
  read_each(*requests_, request, [&](const std::string& /*file*/, Values all) {
    for (const Value& record : all) {
      if (!removed.contains(key_of(record))) records.emplace_back(record);
    }
  });
  return records;
}

void DeadLetterFolder::for_each(const std::function<void(Value)>& visit) const {
  const Keys removed = removed_keys();
  read_each(*files_, run_.empty() ? ".letters" : fmt::format(".{}.letters", run_),
            [&](const std::string& /*file*/, Values records) {
              for (const Value& record : records) {
                if (!removed.contains(key_of(record))) visit(record);
              }
            });
}

std::string DeadLetterFolder::request_replay(const std::vector<Data>& records) {
  for (const std::string& earlier : requests_->list()) requests_->remove(earlier);
  if (records.empty()) return "";
  std::string name = fresh_name() + ".request";
  write_blob(*requests_, name, format, pack_list(Data::list(records).items()));
  return name;
}

std::string DeadLetterFolder::latest_request() const {
  const Names names = requests_->list();
  return !names.empty() && names.back().ends_with(".request") ? names.back() : "";
}

void DeadLetterFolder::tidy() {
  const Keys removed = removed_keys();
  if (removed.empty()) return;
  read_each(*files_, ".letters", [&](const std::string& file, Values records) {
    std::vector<Value> kept(records.begin(), records.end());
    if (std::erase_if(kept, [&](Value record) { return removed.contains(key_of(record)); }) == 0) return;
    if (kept.empty())
      files_->remove(file);
    else
      write_blob(*files_, file, format, pack_list(kept));
  });
}

void DeadLetterFolder::tidy_for_new_run() {
  request_replay({});
  // A removal that is made from now on may not be seen by `tidy`, and so must stay.
  const Names names = files_->list();
  tidy();
  for (const std::string& name : names) {
    if (name.ends_with(".removed")) files_->remove(name);
  }
}

DeadLetterFolder::Keys DeadLetterFolder::removed_keys() const {
  Keys removed;
  read_each(*files_, ".removed", [&](const std::string& /*file*/, Values keys) {
    for (const Value& key : keys) removed.emplace(key.text());
  });
  return removed;
}

}  // namespace gale::storage
