#include "checkpoint/chain_writer.hpp"

#include <limits>

#include "base/error.hpp"
#include "storage/blob.hpp"
#include "wire/pack.hpp"

namespace gale::checkpoint {
namespace {

/// Restoring holds one part at a time, with a view of each value.
constexpr std::size_t full_part = std::size_t{4} << 20U;
/// A round lasts no more than this many checkpoints, and adds at least this many bytes to each.
constexpr std::uint64_t longest_round = 512;
constexpr std::uint64_t least_step = 128 << 10U;
constexpr std::uint64_t all_entries = std::numeric_limits<std::uint64_t>::max();

std::uint64_t total_of(const Chain& chain, std::uint64_t Part::* count) {
  std::uint64_t total = 0;
  for (const Part& part : chain) total += part.*count;
  return total;
}

bool is_within(const Value& value, std::uint32_t depth) {
  return value.type < GALE_LIST ||
         (depth > 0 &&
          std::ranges::all_of(value.items(), [&](const Value& item) { return is_within(item, depth - 1); }));
}

void append(wire::Buffer& out, const Value& value) {
  if (value.type < GALE_LIST) {
    out.extend_to(wire::pack(out.room(std::size_t{32} + value.size), {&value, 1}));
  } else if (is_within(value, storage::max_stored_nesting)) {
    wire::append_value(out, value);
  } else {
    throw Error("a state is nested deeper than the limit of {}", storage::max_stored_nesting);
  }
}

}  // namespace

ChainWriter::ChainWriter(std::uint32_t key_width, std::optional<Chain> chain)
    : key_width_(key_width), is_new_(!chain), chain_(std::move(chain).value_or(Chain())) {}

std::uint64_t ChainWriter::quota(std::uint64_t entries, std::uint64_t changed) {
  if (std::exchange(is_new_, false)) return all_entries;
  if (changed == 0) return 0;
  const std::uint64_t bytes = total_of(chain_, &Part::bytes);
  if (std::exchange(lapped_, false)) bytes_after_lap_ = bytes;
  const std::uint64_t stored = total_of(chain_, &Part::entries);
  const std::uint64_t entry_size = 1 + (bytes / (stored + 1));
  const std::uint64_t live_bytes = entries * entry_size;
  const std::uint64_t most_parts =
      8 + std::min(longest_round, live_bytes / least_step) + (2 * live_bytes / full_part);

  const bool is_stale = 2 * (stored + changed) > 3 * entries || chain_.size() >= most_parts ||
                        bytes > (2 * bytes_after_lap_) + full_part;
  if (is_stale && !round_start_) round_start_ = chain_.size();
  if (!round_start_) return 0;
  // A recovery loses the round in progress, so frequent ones could keep any from ending.
  if (stored > 6 * entries || chain_.size() > 4 * most_parts) return all_entries;
  return std::max({2 * changed, entries / longest_round, least_step / entry_size});
}

void ChainWriter::lap() {
  chain_.erase(chain_.begin(), chain_.begin() + static_cast<std::ptrdiff_t>(round_start_.value_or(0)));
  round_start_.reset();
  lapped_ = true;
}

void ChainWriter::put(const gale_entry& entry) {
  if (open_.empty() || open_.back().content.size() >= full_part) {
    wire::Buffer& content = open_.emplace_back().content;
    content.extend_to(content.room(open_.size() > 1 ? full_part + 4096 : 256) + wire::list_head_size);
  }
  OpenPart& part = open_.back();
  for (const gale_value& field : std::span(entry.key, key_width_)) append(part.content, field);
  append(part.content, entry.value != nullptr ? Value(*entry.value) : Value());
  append(part.content, entry.value != nullptr ? Value(entry.written) : Value());
  ++part.entries;
}

const Chain& ChainWriter::seal(Stamp stamp, std::string_view label, std::vector<Draft>& drafts) {
  for (std::size_t i = 0; i < open_.size(); ++i) {
    OpenPart& part = open_[i];
    wire::write_list_head(part.content.data(), part.entries * (key_width_ + 2));
    drafts.push_back(
        Draft::of(stamp, fmt::format("{}.{}.state", label, i), std::move(part.content), part.entries));
    chain_.push_back(drafts.back().part);
  }
  open_.clear();
  return chain_;
}

}  // namespace gale::checkpoint
