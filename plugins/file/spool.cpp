#include "spool.hpp"

#include <gale/kit/failure_point.hpp>
#include <sstream>

#include "paths.hpp"

namespace gale::file {
namespace {

/// This much unfreed input brings the next checkpoint forward.
constexpr std::uint64_t plenty_spooled = std::uint64_t{64} << 20U;
/// A pipe that has repeated this much is taken to be the old input, and is not kept in case it is not.
constexpr std::uint64_t longest_doubt = std::uint64_t{256} << 20U;

std::string_view leading_line(std::string_view text) { return text.substr(0, text.find('\n') + 1); }

bool is_one_line_over_and_over(std::string_view text) {
  const std::size_t line = leading_line(text).size();
  return line > 0 && text.size() >= 2 * line && text.starts_with(text.substr(line));
}

}  // namespace

Spool::Spool(Setting setting, Task task) : setting_(std::move(setting)), task_(task) {
  namespace fs = std::filesystem;
  if (!setting_.has_position && fs::exists(setting_.folder / "committed")) {
    fs::remove_all(setting_.folder);  // the position was dropped
  }
  make_folder(setting_.folder);
  load();
  source_ended_ = fs::exists(setting_.visit / "ended");
  if (trial_) judge_trial();
  if (!fs::exists(setting_.visit)) {
    begin_visit();
  } else {
    interrupted_ = !source_ended_ && newest().size() > 0;
  }
  hurry_at_ = feeds_.back().end() + plenty_spooled;
}

void Spool::load() {
  for (const auto& entry : std::filesystem::directory_iterator(setting_.folder)) {
    std::uint64_t serial = 0;
    std::uint64_t base = 0;
    char dot = 0;
    if (std::istringstream(entry.path().filename()) >> serial >> dot >> base) {
      feeds_.push_back({serial, base, Feed(entry.path())});
    } else if (entry.path().filename() == "trial") {
      trial_.emplace(entry.path());
    }
  }
  std::ranges::sort(feeds_, {}, &Placed::serial);
  if (feeds_.empty()) place(Feed(setting_.folder / "trial"), 0);
  drop_replaced();
}

void Spool::begin_visit() {
  if (trial_) trial_->remove();  // it was only a repeat, as far as it went
  trial_.reset();
  if (feeds_.size() > 1 && feeds_.back().feed.size() == 0) {
    feeds_.back().feed.remove();
    feeds_.pop_back();
  }
  if (Placed& last = feeds_.back(); last.feed.size() > 0) {
    Feed next(setting_.folder / "trial");
    if (is_one_line_over_and_over(last.feed.read(0, Feed::segment_bytes))) {
      place(std::move(next), last.end());
    } else {
      trial_ = std::move(next);
    }
  }
  agreed_ = 0;
  make_folder(setting_.visit);
}

std::size_t Spool::read(std::uint64_t offset, std::span<char> room, const Descriptor& source) {
  // Skipping what a pipe repeats can take long, so it is done in turns.
  for (int turn = 0; turn < 256; ++turn) {
    const auto holder =
        std::ranges::find_if(feeds_, [&](const Placed& placed) { return offset < placed.end(); });
    if (holder != feeds_.end() && offset >= holder->base)
      return holder->feed.read(offset - holder->base, room);
    if (offset != feeds_.back().end()) {
      throw Mismatch("the part of '" + setting_.name + "' that was kept in '" + setting_.folder.string() +
                     "' is lost");
    }
    if (!take_more(source)) break;
  }
  return 0;
}

/// False if there is nothing for now.
bool Spool::take_more(const Descriptor& source) {
  if (!source_ended_) {
    if (!believe_end_at_ && !source.is_ready_for(POLLIN)) return false;
    if (believe_end_at_ || !pull(source)) {
      if (!believes_end()) return false;
      make_folder(setting_.visit / "ended");
      source_ended_ = true;
    }
    kit::failure_point("input-spooled");
  } else if (!trial_) {
    return false;
  }
  if (trial_) judge_trial();
  if (feeds_.back().end() >= hurry_at_) {
    hurry_at_ = feeds_.back().end() + plenty_spooled;
    task_.hurry_checkpoint();
  }
  return true;
}

/// Ctrl-C ends the pipe's writer too, a moment before this task is deactivated. Half a line must not pass
/// for a record then, nor a repeat that was cut short for new data.
bool Spool::believes_end() {
  Feed& feed = newest();
  if (feed.size() == 0 || (!trial_ && feed.read(feed.size() - 1, 1) == "\n")) return true;
  if (!believe_end_at_) believe_end_at_ = task_.now() + std::chrono::milliseconds(250);
  return task_.now() >= *believe_end_at_;
}

/// Compares as much as can be compared yet.
bool Spool::trial_agrees() {
  Feed& old = feeds_.back().feed;
  while (agreed_ < std::min(old.size(), trial_->size())) {
    if (old.holds(agreed_)) {
      const std::string bytes = old.read(agreed_, trial_->size() - agreed_);
      if (trial_->read(agreed_, bytes.size()) != bytes) return false;
      agreed_ += bytes.size();
      continue;
    }
    if (trial_->size() < agreed_ + Feed::segment_bytes) break;
    if (trial_->digest_at(agreed_) != old.digest_at(agreed_)) return false;
    // Behind by one, since a feed's last segment stays.
    if (agreed_ > longest_doubt && !old.holds(agreed_ - 1))
      trial_->drop(agreed_ - Feed::segment_bytes, agreed_);
    agreed_ += Feed::segment_bytes;
  }
  return true;
}

void Spool::judge_trial() {
  Placed& last = feeds_.back();
  const bool agrees = trial_agrees();
  std::uint64_t base = last.base;
  if (agrees && agreed_ == last.feed.size()) {
    task_.log(GALE_INFO, "'" + setting_.name + "' repeats the " + std::to_string(agreed_) +
                             " bytes that it gave before: skipping them");
  } else if (agrees && !source_ended_) {
    return;
  } else if (!trial_->is_whole()) {
    trial_->remove();
    throw Mismatch("'" + setting_.name + "' repeats only " + std::to_string(agreed_) + " of the " +
                   std::to_string(last.feed.size()) + " bytes that it gave before");
  } else {
    base = last.end();
    const std::string start = last.feed.read(0, Feed::segment_bytes);
    const std::string_view header = setting_.has_header ? leading_line(start) : "";
    if (trial_->read(0, header.size()) == header) base -= header.size();
    if (trial_->size() > 0) task_.log(GALE_INFO, "'" + setting_.name + "' has new data: going on with it");
  }
  place(std::move(*trial_), base);
  trial_.reset();
  drop_replaced();
}

void Spool::place(Feed feed, std::uint64_t base) {
  const std::uint64_t serial = feeds_.empty() ? 0 : feeds_.back().serial + 1;
  feed.rename(setting_.folder / (std::to_string(serial) + "." + std::to_string(base)));
  feeds_.push_back({serial, base, std::move(feed)});
}

void Spool::drop_replaced() {
  if (feeds_.size() < 2) return;
  const auto before = feeds_.end() - 2;
  if (before->base != feeds_.back().base) return;
  before->feed.remove();
  feeds_.erase(before);
}

void Spool::position_taken(Range needless) {
  needless_ = needless;
  feeds_.back().feed.sync(task_);
}

void Spool::committed() {
  if (!needless_) return;
  make_folder(setting_.folder / "committed");
  const auto [from, to] = *needless_;
  for (std::size_t i = 0; i < feeds_.size(); ++i) {
    Placed& placed = feeds_[i];
    // The last that has bytes is what a new pipe is compared with.
    if (i + 2 < feeds_.size() && from <= placed.base && placed.end() <= to) {
      placed.feed.remove();
      feeds_.erase(feeds_.begin() + static_cast<std::ptrdiff_t>(i--));
    } else if (to > placed.base && (!trial_ || i + 1 < feeds_.size())) {
      placed.feed.drop(from - std::min(from, placed.base), to - placed.base);
    }
  }
}

}  // namespace gale::file
