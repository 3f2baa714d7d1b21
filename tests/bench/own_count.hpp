// The counter of the acked word count. As in Storm, its totals are in a map of its own, which a crash
// loses. It does the work of `count`, and is as quick as we could make it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <gale/plugin.hpp>

namespace bench {

class OwnCount : public gale::Bolt {
 public:
  static void describe(gale::Description& d) { d.key({"word"}).output({"word", "count"}); }
  explicit OwnCount(const gale::Context& c)
      : task_(c.task()), interval_(c.facts()["checkpoint_interval"].integer()), word_(c.field("word")) {
    task_.wake();
  }

  [[gnu::flatten]] void execute(const gale::Tuple& in, gale::Output& /*out*/) {
    const std::string_view word = in.text(word_);
    if (word.size() <= ShortText::longest)
      arrived_.emplace_back(word);
    else
      add_long(word);
  }

  // Counting a batch's words together lets their cache misses overlap.
  [[gnu::flatten]] void end_batch() {
    constexpr std::size_t ahead = 12;
    for (std::size_t i = 0; i < arrived_.size(); ++i) {
      if (i + ahead < arrived_.size()) short_.prefetch(arrived_[i + ahead]);
      const auto found = short_.find(arrived_[i]);
      ++(found != short_.end() ? found->second : add_short(arrived_[i])).now;
    }
    arrived_.clear();
  }

  void poll(gale::Output& out) {
    finish(out);
    task_.wake_at(task_.now() + interval_);
  }

  void finish(gale::Output& out) {
    for (auto& [word, total] : short_) emit_if_changed(word.text(), total, out);
    for (auto& [word, total] : long_) emit_if_changed(word, total, out);
  }

 private:
  using ShortText = gale::detail::ShortText;

  struct Total {
    std::int64_t now = 0;
    std::int64_t emitted = 0;
  };

  struct ByWords {
    std::size_t operator()(const ShortText& key) const {
      return absl::HashOf(key.words()[0], key.words()[1]);
    }
  };

  [[gnu::noinline]] Total& add_short(ShortText word) { return short_[word]; }
  [[gnu::noinline]] void add_long(std::string_view word) { ++long_[std::string(word)].now; }

  static void emit_if_changed(std::string_view word, Total& total, gale::Output& out) {
    if (std::exchange(total.emitted, total.now) != total.now) out.emit(word, total.now);
  }

  gale::Task task_;
  gale::Duration interval_;
  gale::Field word_;
  std::vector<ShortText> arrived_;
  absl::flat_hash_map<ShortText, Total, ByWords> short_;
  absl::flat_hash_map<std::string, Total> long_;
};

}  // namespace bench
