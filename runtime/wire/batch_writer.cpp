#include "wire/batch_writer.hpp"

#include <algorithm>

namespace gale::wire {
namespace {

constexpr std::size_t largest_guess = std::size_t{256} * 1024;

/// Sizes vary, and growing means copying, so a guess falls slowly.
std::size_t expected_after(std::size_t guess, std::size_t size) {
  return std::min(std::max(size + (size / 8), guess - (guess / 32)), largest_guess);
}

}  // namespace

void BatchWriter::open(std::uint64_t seed, bool plain) {
  seed_ = seed;
  plain_ = plain;
  frame_.extend_to(frame_.room(expected_size_ + 256) + batch_heads_size + (plain ? 0 : list_head_size));
  extra_weight_ = sizeof(Run) - batch_heads_size;
}

[[gnu::noinline]] void BatchWriter::copy(Values values) {
  char* const place = frame_.room(values.size_bytes());
  char* room = annex_room(gale::detail::room_behind(values));
  gale::detail::copy_deeply(values, place, room);
  frame_.extend_to(place + values.size_bytes());
  extend_annex_to(room);
}

void BatchWriter::lend(gale_tray& tray, std::size_t values, std::size_t bytes) {
  tray.values = reinterpret_cast<gale_value*>(frame_.room(values * sizeof(Value)));
  expected_size_ = std::max(expected_size_, frame_.size() + (values * sizeof(Value)));
  tray.bytes = annex_room(bytes + (values * tray_slack));
  tray.bytes_end = tray.bytes + bytes;
}

char* BatchWriter::annex_room(std::size_t bytes) {
  if (annex_.spare() <= bytes) {
    Buffer larger;
    larger.room(gale::detail::padded(bytes + 1 + std::max(annex_bytes_, expected_annex_)));
    larger.set_annex(std::move(annex_));
    annex_ = std::move(larger);
  }
  return annex_.room(0);
}

void BatchWriter::extend_annex_to(const char* end) {
  const std::size_t size = gale::detail::padded(end - annex_.data());
  annex_bytes_ += size - annex_.size();
  extra_weight_ += size - annex_.size();
  annex_.extend_to(annex_.data() + size);
}

std::uint64_t BatchWriter::intern(Roots roots) {
  if (last_set_ == 0 || !std::ranges::equal(roots, Roots(sets_).subspan(last_set_))) {
    sets_.push_back(roots.size());
    last_set_ = static_cast<std::uint32_t>(sets_.size());
    sets_.insert(sets_.end(), roots.begin(), roots.end());
    extra_weight_ += sizeof(Root) + roots.size_bytes();
  }
  return last_set_;
}

void BatchWriter::truncate(Mark mark) {
  if (mark.rows == 0) {
    *this = {};
    return;
  }
  end_run();
  for (; rows_ - runs_.back().rows >= mark.rows; runs_.pop_back()) {
    rows_ -= runs_.back().rows;
    extra_weight_ -= sizeof(Run);
  }
  runs_.back().rows = (runs_.back().rows - (rows_ - mark.rows)) & most_run_rows;
  rows_ = run_start_ = mark.rows;
  values_ = mark.values;
  frame_.extend_to(frame_.data() + mark.bytes);
}

Buffer BatchWriter::seal(const Header& header, std::uint32_t task) {
  end_run();
  const BatchHead head{seed_,
                       task,
                       static_cast<std::uint32_t>(frame_.size() - batch_heads_size),
                       static_cast<std::uint32_t>(runs_.size()),
                       static_cast<std::uint32_t>(sets_.size()),
                       annex_bytes_};
  std::memcpy(frame_.data(), &header, sizeof header);
  std::memcpy(frame_.data() + sizeof header, &head, sizeof head);
  plain_ ? frame_.set_annex(std::move(annex_)) : write_list_head(frame_.data() + batch_heads_size, values_);
  frame_.put_all<Run>(runs_);
  frame_.put_all<Root>(sets_);

  expected_size_ = expected_after(expected_size_, frame_.size());
  expected_annex_ = expected_after(expected_annex_, std::exchange(annex_bytes_, 0));
  rows_ = values_ = run_start_ = taken_runs_ = taken_rows_ = last_set_ = 0;
  extra_weight_ = 0;
  runs_.clear();
  sets_.clear();
  return std::move(frame_);
}

}  // namespace gale::wire
