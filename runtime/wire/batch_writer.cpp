#include "wire/batch_writer.hpp"

#include <algorithm>

namespace gale::wire {
namespace {

constexpr std::size_t heads_size = sizeof(Header) + sizeof(BatchHead);
constexpr std::size_t largest_guess = std::size_t{96} * 1024;

}  // namespace

void BatchWriter::open(std::uint64_t seed) {
  seed_ = seed;
  frame_.extend_to(frame_.room(expected_size_ + 256) + heads_size + list_head_size);
  extra_weight_ = sizeof(Run) - heads_size;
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
  runs_.back().rows -= rows_ - mark.rows;
  rows_ = run_start_ = mark.rows;
  values_ = mark.values;
  frame_.extend_to(frame_.data() + mark.bytes);
}

Buffer BatchWriter::seal(const Header& header, std::uint32_t task) {
  end_run();
  const BatchHead head{seed_, task, static_cast<std::uint32_t>(frame_.size() - heads_size),
                       static_cast<std::uint32_t>(runs_.size()), static_cast<std::uint32_t>(sets_.size())};
  std::memcpy(frame_.data(), &header, sizeof header);
  std::memcpy(frame_.data() + sizeof header, &head, sizeof head);
  write_list_head(frame_.data() + heads_size, values_);
  frame_.put_all<Run>(runs_);
  frame_.put_all<Root>(sets_);

  expected_size_ = static_cast<std::uint32_t>(std::min(frame_.size() + (frame_.size() / 8), largest_guess));
  rows_ = values_ = run_start_ = taken_runs_ = taken_rows_ = last_set_ = 0;
  extra_weight_ = 0;
  runs_.clear();
  sets_.clear();
  return std::move(frame_);
}

}  // namespace gale::wire
