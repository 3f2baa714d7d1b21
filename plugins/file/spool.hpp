// An input that can be read only once, made rewindable by passing it through the disk. One thread.
//
// The input is one stream through all resumes. Each `gale run` adds a Feed to it, at the offset in the
// name of the feed's folder. A new feed is on trial while it repeats the last one: if it repeats all of
// it, it takes that one's place; if it differs or ends, it goes behind.
#pragma once

#include <deque>
#include <gale/context.hpp>
#include <memory>

#include "feed.hpp"
#include "raw_bytes.hpp"

namespace gale::file {

class Spool {
 public:
  using Range = std::pair<std::uint64_t, std::uint64_t>;

  struct Setting {
    std::string name;
    std::filesystem::path folder;  ///< Lasts through resumes.
    std::filesystem::path visit;   ///< Lasts as long as the pipe does: through this `gale run`.
    bool has_position = false;
    bool has_header = false;
  };

  Spool(Setting setting, Task task);

  /// Takes more from `source` if `offset` is the end. Returns 0 if there is nothing for now, or ever.
  std::size_t read(std::uint64_t offset, std::span<char> room, const Descriptor& source);
  [[nodiscard]] bool source_ended() const { return source_ended_; }
  /// While set, it is this time that `read` waits for, and not the source.
  [[nodiscard]] std::optional<Time> doubts_end_until() const { return believe_end_at_; }
  /// An earlier worker of this `gale run` has read from the source.
  [[nodiscard]] bool was_interrupted() const { return interrupted_; }
  /// Takes what `source` has. False at its end, or if it is a pipe without a writer.
  bool pull(const Descriptor& source) { return newest().pull(source); }

  /// A position is taken that needs none of the bytes in the range; and then committed.
  void position_taken(Range needless);
  void committed();

 private:
  struct Placed {
    std::uint64_t serial;
    std::uint64_t base;
    Feed feed;

    [[nodiscard]] std::uint64_t end() const { return base + feed.size(); }
  };

  void load();
  void begin_visit();
  bool take_more(const Descriptor& source);
  bool believes_end();
  Feed& newest() { return trial_ ? *trial_ : feeds_.back().feed; }
  [[nodiscard]] bool trial_agrees();
  void judge_trial();
  void place(Feed feed, std::uint64_t base);
  void drop_replaced();

  Setting setting_;
  Task task_;
  std::deque<Placed> feeds_;
  std::optional<Feed> trial_;
  std::uint64_t agreed_ = 0;  // bytes of the trial that equal the last feed's
  std::optional<Range> needless_;
  std::uint64_t hurry_at_ = 0;
  std::optional<Time> believe_end_at_;
  bool source_ended_ = false;
  bool interrupted_ = false;
};

class SpooledBytes final : public RawBytes {
 public:
  /// Borrows the spool.
  SpooledBytes(Descriptor source, Spool& spool) : RawBytes(std::move(source)), spool_(spool) {}

 private:
  std::size_t produce(std::span<char> room) override {
    const std::size_t count = spool_.read(offset(), room, descriptor());
    if (count == 0 && spool_.source_ended()) end();
    return advance(count);
  }

  Spool& spool_;
};

}  // namespace gale::file
