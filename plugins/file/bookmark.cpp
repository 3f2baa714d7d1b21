#include "bookmark.hpp"

#include "digest.hpp"

namespace gale::file {

Fingerprint Fingerprint::of(const Descriptor& file, std::uint64_t size) {
  constexpr std::uint64_t samples = 16;
  constexpr std::uint64_t sample_bytes = 4096;
  if (size == 0) return {};
  if (size <= samples * sample_bytes) return {size, digest(file.read_at(0, size))};
  Fingerprint print{size};
  for (std::uint64_t i = 0; i < samples; ++i) {
    print.hash = digest(file.read_at((size - sample_bytes) * i / (samples - 1), sample_bytes), print.hash);
  }
  return print;
}

Data Bookmark::to_data() const {
  std::vector<Data> items{Value::binary(path),
                          static_cast<int>(kind),
                          static_cast<std::int64_t>(inode),
                          modified,
                          print.size,
                          print.hash,
                          length,
                          progress.damaged_at,
                          progress.read.to_data()};
  items.emplace_back(progress.entrances.size());
  for (const Entrance& entrance : progress.entrances) {
    items.insert(items.end(), {entrance.input, entrance.output, Value::binary(entrance.state)});
  }
  for (const Mark& mark : progress.marks) items.insert(items.end(), {mark.offset, mark.size, mark.line});
  return Data::list(std::move(items));
}

Bookmark Bookmark::from(Value saved) {
  Values rest = saved.items();
  const auto next = [&] {
    if (rest.empty()) throw Mismatch("the saved position is not one of the `file` spout");
    return std::exchange(rest, rest.subspan(1)).front();
  };
  const auto number = [&] { return static_cast<std::uint64_t>(next().integer()); };
  Bookmark bookmark{std::string(next().bytes()),
                    static_cast<Kind>(number()),
                    number(),
                    next().integer(),
                    {number(), number()},
                    number()};
  bookmark.progress.damaged_at = number();
  bookmark.progress.read = kit::Coverage::from(next());
  for (std::uint64_t count = number(); count > 0; --count) {
    bookmark.progress.entrances.push_back({number(), number(), std::string(next().bytes())});
  }
  while (!rest.empty()) bookmark.progress.marks.insert(Mark{number(), number(), number()});
  return bookmark;
}

void Bookmark::merge(const Bookmark& other) {
  if (other.print.size > print.size) {
    modified = other.modified;
    print = other.print;
    length = other.length;
    progress.damaged_at = other.progress.damaged_at;
  } else if (other.print.size == print.size) {
    length = std::min(length, other.length);
    progress.damaged_at = std::min(progress.damaged_at, other.progress.damaged_at);
  }
  if (other.progress.read.reach() > progress.read.reach()) progress.entrances = other.progress.entrances;
  progress.read.add(other.progress.read);
  progress.marks.insert(other.progress.marks.begin(), other.progress.marks.end());
}

}  // namespace gale::file
