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

bool is_one_line_over_and_over(std::string_view text) {
  const std::size_t line = text.find('\n') + 1;
  return line > 0 && text.size() >= 2 * line && text.starts_with(text.substr(line));
}

}  // namespace

Spool::Spool(Setting setting, Task task) : setting_(std::move(setting)), task_(task) {
  namespace fs = std::filesystem;
  if (!setting_.saved && fs::exists(setting_.folder / "committed")) {
    task_.log(GALE_WARNING, "the position in " + shown_name() +
                                " was dropped, so what was kept of it is not read; set-aside has a copy");
    fs::remove_all(setting_.folder);
  }
  make_folder(setting_.folder);
  load();
  source_ended_ = fs::exists(setting_.visit / "ended");
  if (trial_) judge_trial();
  if (!fs::exists(setting_.visit)) {
    announce_unread();
    begin_visit();
  } else {
    interrupted_ = !source_ended_ && newest().size() > 0;
  }
  hurried_at_ = feeds_.back().feed.size();
}

std::string Spool::shown_name() const {
  return setting_.name == "-" ? "standard input" : "'" + setting_.name + "'";
}

void Spool::load() {
  for (const auto& entry : std::filesystem::directory_iterator(setting_.folder)) {
    std::uint64_t serial = 0;
    std::uint64_t input = 0;
    char dot = 0;
    if (std::istringstream(entry.path().filename()) >> serial >> dot >> input) {
      feeds_.push_back({serial, input, Feed(entry.path())});
    } else if (entry.path().filename() == "trial") {
      trial_.emplace(entry.path());
    }
  }
  std::ranges::sort(feeds_, {}, &Placed::serial);
  if (feeds_.empty()) place(Feed(setting_.folder / "trial"), 0);
  drop_replaced();
}

void Spool::announce_unread() const {
  const Place from = setting_.saved.value_or(Place{});
  std::uint64_t bytes = 0;
  for (const Placed& placed : feeds_) bytes += placed.input >= from.input ? placed.feed.size() : 0;
  if (bytes <= from.offset) return;
  task_.log(GALE_INFO, "first reading " + std::to_string(bytes - from.offset) + " bytes that " +
                           shown_name() + " gave to an earlier `gale run`; --fresh would start without them");
}

void Spool::begin_visit() {
  if (trial_) trial_->remove();  // it was only a repeat, as far as it went
  trial_.reset();
  if (Placed& last = feeds_.back(); last.feed.size() > 0) {
    Feed next(setting_.folder / "trial");
    if (is_one_line_over_and_over(last.feed.read(0, Feed::segment_bytes))) {
      place(std::move(next), last.input + 1);
    } else {
      trial_ = std::move(next);
    }
  }
  agreed_ = 0;
  make_folder(setting_.visit);
}

Feed& Spool::feed_of(std::uint64_t input) {
  const auto found = std::ranges::find(feeds_, input, &Placed::input);
  if (found != feeds_.end()) return found->feed;
  throw Mismatch("what was kept of " + shown_name() + " in '" + setting_.folder.string() + "' is lost");
}

std::size_t Spool::read(Place place, std::span<char> room, const Descriptor& source) {
  // Skipping what a pipe repeats can take long, so it is done in turns.
  for (int turn = 0;; ++turn) {
    Feed& feed = feed_of(place.input);
    if (place.offset != feed.size()) return feed.read(place.offset, room);
    if (turn == 256 || is_over(place.input) || !take_more(source)) return 0;
  }
}

/// False if there is nothing for now.
bool Spool::take_more(const Descriptor& source) {
  if (!source_ended_) {
    if (!believe_end_at_ && !source.is_ready_for(POLLIN)) return false;
    if (believe_end_at_ || !pull(source)) {
      if (!believes_end()) return false;
      if (newest().size() > 0) newest().complete();
      make_folder(setting_.visit / "ended");
      source_ended_ = true;
    }
    kit::failure_point("input-spooled");
  }
  if (trial_) judge_trial();
  if (const std::uint64_t size = feeds_.back().feed.size(); size >= hurried_at_ + plenty_spooled) {
    hurried_at_ = size;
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
  const Placed& last = feeds_.back();
  const bool agrees = trial_agrees();
  if (agrees && agreed_ == last.feed.size()) {
    task_.log(GALE_INFO, shown_name() + " repeats the " + std::to_string(agreed_) +
                             " bytes that it gave before: skipping them");
    place(std::move(*trial_), last.input);
  } else if (agrees && !source_ended_) {
    return;
  } else if (!trial_->is_whole()) {
    trial_->remove();
    throw Mismatch(shown_name() + " repeats only " + std::to_string(agreed_) + " of the " +
                   std::to_string(last.feed.size()) + " bytes that it gave before");
  } else if (trial_->size() == 0) {
    trial_->remove();
  } else {
    task_.log(GALE_INFO, shown_name() + " has new data: going on with it");
    place(std::move(*trial_), last.input + 1);
    hurried_at_ = 0;
  }
  trial_.reset();
  drop_replaced();
}

void Spool::place(Feed feed, std::uint64_t input) {
  const std::uint64_t serial = feeds_.empty() ? 0 : feeds_.back().serial + 1;
  feed.rename(setting_.folder / (std::to_string(serial) + "." + std::to_string(input)));
  feeds_.push_back({serial, input, std::move(feed)});
}

void Spool::drop_replaced() {
  if (feeds_.size() < 2) return;
  const auto before = feeds_.end() - 2;
  if (before->input != feeds_.back().input) return;
  before->feed.remove();
  feeds_.erase(before);
}

void Spool::position_taken(std::uint64_t input, Range needless) {
  needless_ = {input, needless};
  feeds_.back().feed.sync(task_);
}

void Spool::committed() {
  if (!needless_) return;
  make_folder(setting_.folder / "committed");
  const auto [input, range] = *needless_;
  for (; feeds_.front().input < input && feeds_.size() > 1; feeds_.pop_front()) feeds_.front().feed.remove();
  // A trial is compared with the last feed.
  if (!trial_ || has(input + 1)) feed_of(input).drop(range.first, range.second);
}

}  // namespace gale::file
