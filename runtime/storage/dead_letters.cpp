#include "storage/dead_letters.hpp"

#include <absl/time/clock.h>
#include <absl/time/time.h>

#include <array>
#include <gale/kit/key_hash.hpp>
#include <set>

#include "base/error.hpp"
#include "os/random.hpp"
#include "storage/blob.hpp"
#include "wire/codec.hpp"

namespace gale::storage {
namespace {

/// A msgpack array of maps, in a file named TIME.RANDOM.RUN.letters.
constexpr BlobFormat format{"dead-letters", 1};
/// A tuple's values lie within a letter and its `tuple`.
constexpr std::uint32_t max_nesting = GALE_MAX_NESTING + 2;

Data record_of(const DeadLetter& letter, const std::string& id, const std::string& time) {
  Data::Pairs record{{"id", id},
                     {"time", time},
                     {"component", letter.component},
                     {"task", letter.task},
                     {"reason", letter.reason},
                     {"attempts", letter.attempts},
                     {"tuple", letter.tuple}};
  if (!letter.input.is_null()) record.emplace_back("input", letter.input);
  if (!letter.source.is_null()) record.emplace_back("source", letter.source);
  return Data::map(std::move(record));
}

}  // namespace

void DeadLetterWriter::store(std::span<const DeadLetter> letters) {
  const std::scoped_lock lock(mutex_);
  if (!opened_) {
    os::make_private_directory(folder_);
    for_each_dead_letter(folder_, run_id_, [&](Value letter) { stored_.emplace(letter["id"].text()); });
    opened_ = true;
  }

  const absl::Time now = absl::Now();
  const std::string time = absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", now, absl::UTCTimeZone());
  std::vector<Data> records;
  std::unordered_set<std::string> ids;
  for (const DeadLetter& letter : letters) {
    const std::string id = fmt::format("{:016x}", kit::hash_value(run_id_, letter.identity));
    if (!stored_.contains(id) && ids.insert(id).second) records.push_back(record_of(letter, id, time));
  }
  if (records.empty()) return;

  wire::Buffer content;
  wire::append_value(content, Data::list(std::move(records)));
  const std::string name =
      fmt::format("{}.{:016x}.{}.letters", absl::ToUnixMicros(now), os::random_bits(), run_id_);
  write_blob(folder_ / name, format, content.view());
  stored_.merge(ids);
}

void for_each_dead_letter(const os::Path& folder, std::string_view run_id,
                          const std::function<void(Value)>& visit) {
  if (!std::filesystem::exists(folder)) return;
  const std::string ending = run_id.empty() ? ".letters" : fmt::format(".{}.letters", run_id);
  std::set<os::Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().string().ends_with(ending)) files.insert(entry.path());
  }

  wire::Decoder decoder;
  std::string faults;
  for (const os::Path& file : files) {
    std::string content;
    try {
      content = read_blob(file, format);
    } catch (const std::exception& error) {
      faults += fmt::format("{}{}", faults.empty() ? "" : "\n", error.what());
      continue;
    }
    for (const Value& letter : decoder.decode(content, max_nesting)) visit(letter);
  }
  if (!faults.empty()) throw Error("{}", faults);
}

}  // namespace gale::storage
