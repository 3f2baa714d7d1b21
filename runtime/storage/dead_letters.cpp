#include "storage/dead_letters.hpp"

#include <fmt/core.h>

#include "storage/blob.hpp"

namespace gale::storage {

std::string key_of(Value record) {
  const Value replays = record["replays"];
  return fmt::format("{}.{}", record["id"].text(), replays.is_null() ? 0 : replays.integer());
}

std::string LetterChanges::pack() const {
  std::vector<Data> letters;
  letters.reserve(added.size());
  for (const DeadLetter& letter : added) {
    letters.push_back(
        Data::list({static_cast<std::int64_t>(letter.identity), letter.component, letter.task, letter.reason,
                    letter.attempts, letter.tuple, letter.input, letter.source, letter.replayed}));
  }
  return pack_list(Data::list({Data::list(std::move(letters)), Data::list_of(removed)}).items());
}

LetterChanges LetterChanges::unpack(std::string_view packed) {
  const Data both = unpack_list(packed);
  LetterChanges changes{.removed = both.items()[1].texts()};
  for (const Value& letter : both.items()[0].items()) {
    const Values field = letter.items();
    changes.added.push_back({static_cast<std::uint64_t>(field[0].integer()), std::string(field[1].text()),
                             static_cast<std::uint32_t>(field[2].integer()), std::string(field[3].text()),
                             static_cast<std::uint32_t>(field[4].integer()), field[5], field[6], field[7],
                             field[8]});
  }
  return changes;
}

void LetterChanges::apply_to(DeadLetterStore& store) const {
  if (!added.empty()) store.store(added);
  if (!removed.empty()) store.remove(removed);
}

}  // namespace gale::storage
