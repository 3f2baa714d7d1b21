// An input that can be read only once, made rewindable by passing it through the disk. One thread.
//
// Each `gale run` adds a Feed. A new one is on trial while it repeats the last: if it repeats all of it, it
// takes that one's place and number; if it differs or ends, it is the next input, with the next number.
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

  struct Place {
    std::uint64_t input = 0;
    std::uint64_t offset = 0;
  };

  struct Setting {
    std::string name;
    std::filesystem::path folder;  ///< Lasts through resumes.
    std::filesystem::path visit;   ///< Lasts as long as the pipe does: through this `gale run`.
    std::optional<Place> saved;    ///< How far the saved position has read.
  };

  Spool(Setting setting, Task task);

  /// Takes more from `source` if `place` is the end of all. Returns 0 if there is nothing for now, or ever.
  std::size_t read(Place place, std::span<char> room, const Descriptor& source);
  [[nodiscard]] bool has(std::uint64_t input) const { return input <= feeds_.back().input; }
  /// No bytes will be added to it.
  [[nodiscard]] bool is_over(std::uint64_t input) const {
    return has(input + 1) || (source_ended_ && !trial_);
  }
  /// Its pipe was read to its end, and not given up with an earlier `gale run`.
  [[nodiscard]] bool is_complete(std::uint64_t input) { return feed_of(input).is_complete(); }
  /// While set, it is this time that `read` waits for, and not the source.
  [[nodiscard]] std::optional<Time> doubts_end_until() const { return believe_end_at_; }
  /// An earlier worker of this `gale run` has read from the source.
  [[nodiscard]] bool was_interrupted() const { return interrupted_; }
  /// Takes what `source` has. False at its end, or if it is a pipe without a writer.
  bool pull(const Descriptor& source) { return newest().pull(source); }

  /// A position is taken that needs neither earlier inputs nor this range of `input`; and then committed.
  void position_taken(std::uint64_t input, Range needless);
  void committed();

 private:
  struct Placed {
    std::uint64_t serial;
    std::uint64_t input;
    Feed feed;
  };

  void load();
  void begin_visit();
  void announce_unread() const;
  Feed& feed_of(std::uint64_t input);
  [[nodiscard]] std::string shown_name() const;
  bool take_more(const Descriptor& source);
  bool believes_end();
  Feed& newest() { return trial_ ? *trial_ : feeds_.back().feed; }
  [[nodiscard]] bool trial_agrees();
  void judge_trial();
  void place(Feed feed, std::uint64_t input);
  void drop_replaced();

  Setting setting_;
  Task task_;
  std::deque<Placed> feeds_;
  std::optional<Feed> trial_;
  std::uint64_t agreed_ = 0;  // bytes of the trial that equal the last feed's
  std::optional<std::pair<std::uint64_t, Range>> needless_;
  std::uint64_t hurried_at_ = 0;  // a size of the last feed
  std::optional<Time> believe_end_at_;
  bool source_ended_ = false;
  bool interrupted_ = false;
};

/// One input of a spool. At the end of one that is not complete, reading throws CutOff.
class SpooledBytes final : public RawBytes {
 public:
  /// Borrows the spool.
  SpooledBytes(Descriptor source, Spool& spool, std::uint64_t input)
      : RawBytes(std::move(source)), spool_(spool), input_(input) {}

 private:
  std::size_t produce(std::span<char> room) override {
    const std::size_t count = spool_.read({input_, offset()}, room, descriptor());
    if (count == 0 && spool_.is_over(input_)) {
      if (offset() > 0 && !spool_.is_complete(input_)) throw CutOff();
      end();
    }
    return advance(count);
  }

  Spool& spool_;
  std::uint64_t input_;
};

}  // namespace gale::file
