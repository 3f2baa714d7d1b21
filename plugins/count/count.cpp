// `count`: running totals by key.
#include <absl/container/flat_hash_map.h>

#include <gale/kit/key_hash.hpp>
#include <gale/plugin.hpp>

namespace gale::count {
namespace {

/// A total for each key, and the keys whose totals have changed since they were last taken.
template <class Key, class... Lookup>
class Totals {
 public:
  /// Returns true for the first change since `take_changes`.
  template <class View>
  bool add(const View& key) {
    const auto found = totals_.find(key);
    if (found != totals_.end() && found->second.changed) [[likely]] {
      ++found->second.count;
      return false;
    }
    return add_first_change(key);
  }

  void prefetch(const Key& key) const { totals_.prefetch(key); }

  template <class Visit>
  void take_changes(Visit visit) {
    for (const Key& key : std::exchange(changed_, {})) {
      Total& total = totals_.find(key)->second;
      total.changed = false;
      visit(key, total.count);
    }
  }

 private:
  struct Total {
    std::int64_t count : 63 = 0;
    bool changed : 1 = false;
  };

  template <class View>
  [[gnu::noinline]] bool add_first_change(View key) {
    auto& [kept, total] = *totals_.try_emplace(key).first;
    ++total.count;
    total.changed = true;
    changed_.push_back(kept);
    return changed_.size() == 1;
  }

  absl::flat_hash_map<Key, Total, Lookup...> totals_;
  std::vector<Key> changed_;
};

using kit::ShortText;

/// Keys that reach one task share the top bits of their routing hash, so tables use another.
struct ByWords {
  std::size_t operator()(const ShortText& key) const { return absl::HashOf(key.words()[0], key.words()[1]); }
};

/// Finds a Data by a view of an equal value.
struct ByValue {
  using is_transparent = void;
  std::size_t operator()(const Value& key) const { return absl::Hash<std::uint64_t>()(kit::hash_value(key)); }
  bool operator()(const Value& a, const Value& b) const { return a == b; }
};

Names key_of(const Context& c) {
  if (c.has("key")) return c.option<Names>("key");
  const std::vector<Input> inputs = c.inputs();
  return inputs.empty() ? Names() : inputs.front().fields;
}

class Count : public Bolt {
 public:
  static void describe(Description& d) {
    d.summary(
        "Counts tuples by key, and emits the totals that changed each checkpoint interval and at the end.");
    d.optional<Names>("key", "The fields to count by. Default: all the input's fields.");
  }
  static void plan(const Context& c, Shape& shape) {
    Names fields = key_of(c);
    if (std::ranges::find(fields, "count") != fields.end()) {
      throw std::invalid_argument(
          "the key has a field named 'count', which is the name of the total; set 'key' without it");
    }
    if (fields.empty() && c.task_count() > 1 && !c.inputs().empty()) {
      throw std::invalid_argument("with no key there is one total, which cannot be shared among tasks");
    }
    for (const std::string& field : fields) shape.input(field);
    shape.key(fields);
    fields.emplace_back("count");
    shape.output(fields);
  }

  explicit Count(const Context& c) : task_(c.task()), interval_(c.facts()["checkpoint_interval"].integer()) {
    for (const std::string& name : key_of(c)) key_.push_back(c.field(name));
    row_.resize(key_.size() + 1);
  }

  [[gnu::flatten]] void execute(const Tuple& in, Output& /*out*/) {
    if (key_.size() == 1) {
      const Value& key = in[key_.front()];
      if (key.is(GALE_STRING) && key.size <= ShortText::longest) {
        arrived_.emplace_back(key.text());
        return;
      }
    }
    add_other(in);
  }

  // Counting a batch's words together lets their cache misses overlap.
  [[gnu::flatten]] void end_batch() {
    constexpr std::size_t ahead = 12;
    for (std::size_t i = 0; i < arrived_.size(); ++i) {
      if (i + ahead < arrived_.size()) words_.prefetch(arrived_[i + ahead]);
      if (words_.add(arrived_[i])) schedule();
    }
    arrived_.clear();
  }

  void poll(Output& out) { emit_changes(out); }
  void finish(Output& out) { emit_changes(out); }
  void stop(Output& out) { emit_changes(out); }

 private:
  [[gnu::noinline]] void add_other(const Tuple& in) {
    for (std::size_t i = 0; i < key_.size(); ++i) row_[i] = in[key_[i]];
    if (others_.add(Value::list(Values(row_).first(key_.size())))) schedule();
  }

  [[gnu::noinline]] void schedule() { task_.wake_at(task_.now() + interval_); }

  void emit_changes(Output& out) {
    try {
      words_.take_changes([&](const ShortText& word, std::int64_t total) { out.emit(word.text(), total); });
      others_.take_changes([&](const Data& key, std::int64_t total) {
        *std::ranges::copy(key.items(), row_.begin()).out = total;
        out.emit_values(row_);
      });
    } catch (const std::exception& error) {
      throw Fatal(std::string("a total cannot be emitted: ") + error.what());
    }
  }

  Task task_;
  Duration interval_;
  std::vector<Field> key_;
  std::vector<Value> row_;
  std::vector<ShortText> arrived_;
  Totals<ShortText, ByWords> words_;
  Totals<Data, ByValue, ByValue> others_;
};

}  // namespace
}  // namespace gale::count

GALE_PLUGIN(gale::bolt<gale::count::Count>("count"))
