// A keyed state in memory.
//
// 1. Entries never move, so references to values, and the pointers in the lists below, stay valid.
// 2. Each change first goes into `undo_`, which keeps it for as long as it may have to be undone.
// 3. An entry that was touched since the last save is `listed`. One that is not `live` is always
//    listed, and only a save frees it, once the checkpoint knows that it is gone.
#pragma once

#include <gale/declarations.hpp>
#include <gale/detail/key_index.hpp>
#include <gale/detail/store.hpp>
#include <gale/key.hpp>
#include <gale/tuple.hpp>

namespace gale::detail {

/// Stands in for the slot of a state that has one value for a key.
struct NoSlot {
  bool operator==(const NoSlot&) const = default;
};

template <class T, class Slot = NoSlot>
class Table : public Store {
 public:
  struct Entry {
    Key key;
    [[no_unique_address]] Slot slot{};
    std::uint64_t marks = 0;  ///< The flags, and above them the time of writing if there is a time to live.
    T value{};
  };

  Table(const Context& context, std::uint32_t index, const KeyedDeclaration<T>& declared)
      : Store(context, index), lifetime_(declared.lifetime()) {
    for (const std::string& name : context.facts()["key"].texts()) fields_.push_back(context.field(name));
    key_values_.resize(fields_.size() + 1);
    read_clock();
    for_each_saved([&](const gale_entry& stored) { restore(stored, declared); });
    count_at_save_ = count_;
    if (lifetime_ > 0) list_new_lifetimes();
  }

  /// Valid until the next call.
  [[gnu::always_inline]] KeyView key_of(const Tuple& in) { return key_of(in, key_values_.data()); }

  // Finding many rows' entries together lets their cache misses overlap. It guesses that the slot stays the
  // same.
  void look_ahead(const gale_batch& batch, std::uint32_t first, std::uint32_t end) override {
    const bool is_worth_it = std::exchange(was_asked_, false) && count_ > 0;
    foreseen_count_ = is_worth_it ? end - first : 0;
    foreseen_from_ = first;
    if (is_worth_it) foresee(batch);
  }

  // These take a Tuple or a key.

  template <class Of>
  const T* find(const Of& of, Slot slot = {}) {
    const Entry* entry = locate(of, slot);
    return entry != nullptr && is_live(*entry) ? &entry->value : nullptr;
  }

  template <class Of>
  [[gnu::always_inline]] Entry& change(const Of& of, Slot slot = {}) {
    Entry* entry = locate(of, slot);
    if (entry == nullptr) [[unlikely]]
      entry = &add(key_of(of), slot);
    note_undo(*entry, false) = entry->value;
    if ((entry->marks | saved) != written_now_) [[unlikely]]
      mark_written(*entry);
    return *entry;
  }

  /// Unlike `change`, it takes no copy of the list.
  template <class Of, class Item>
  void append(const Of& of, Item&& item, Slot slot = {}) {
    Entry* entry = locate(of, slot);
    if (entry == nullptr || !is_live(*entry)) {
      change(of, slot).value.push_back(std::forward<Item>(item));
      return;
    }
    entry->value.push_back(std::forward<Item>(item));
    note_undo(*entry, true);
    mark_written(*entry);
  }

  template <class Of>
  void erase(const Of& of, Slot slot = {}) {
    Entry* entry = locate(of, slot);
    if (entry == nullptr || (entry->marks & live) == 0) return;
    note_undo(*entry, false) = std::move(entry->value);
    remove(*entry);
  }

  [[nodiscard]] bool is_live(const Entry& entry) const {
    return (entry.marks & live) != 0 && written_at(entry) > expired_until_;
  }

  /// `visit` may change and erase entries.
  template <class Visit>
  void for_each(Visit visit) {
    for (std::uint32_t number = 0, end = count_; number < end; ++number) {
      if (is_live(at(number))) visit(at(number));
    }
  }

  template <class Visit>
  void for_each_changed(Visit visit) {
    for (std::size_t i = 0, end = listed_.size(); i < end; ++i) {
      prefetch_listed_after(i);
      if ((listed_[i]->marks & changed) != 0 && is_live(*listed_[i])) visit(*listed_[i]);
    }
  }

  void begin_call() override { read_clock(); }

  // A checkpoint takes memory for each key that changed, so a table that grows fast does not wait for one.
  void end_call() override {
    next_undo_ = undo_.begin();
    foreseen_count_ = 0;
    if (count_ - count_at_save_ > std::max(count_at_save_ / 8, 100'000U)) task().hurry_checkpoint();
  }

  void undo(std::uint32_t failed_row) override {
    for (; next_undo_ != undo_.begin() && next_undo_[-1].row >= failed_row; --next_undo_) {
      Undo& last = next_undo_[-1];
      last.entry->marks = last.marks | listed;
      if constexpr (requires { last.value.pop_back(); }) {
        if (last.appended) last.entry->value.pop_back();
      }
      if (!last.appended) last.entry->value = std::move(last.value);
    }
  }

  void save() override {
    if (lifetime_ > 0) remove_expired();
    const auto gone =
        std::ranges::count_if(listed_, [](const Entry* entry) { return (entry->marks & live) == 0; });
    put_unchanged(quota(count_ - free_.size() - gone, listed_.size()));
    for (std::size_t i = 0; i < listed_.size(); ++i) {
      prefetch_listed_after(i);
      Entry& entry = *listed_[i];
      if ((entry.marks & (live | saved)) != 0) put_entry(entry);
      entry.marks = (entry.marks & ~(listed | changed)) | saved;
      if ((entry.marks & live) == 0) release(entry);
    }
    listed_.clear();
    undo_.clear();
    next_undo_ = undo_.begin();
    count_at_save_ = count_;
  }

 private:
  static constexpr bool has_slots = !std::same_as<Slot, NoSlot>;
  static constexpr std::uint64_t live = 1;
  static constexpr std::uint64_t changed = 2;  ///< Since the last save, by an attempt that stood.
  static constexpr std::uint64_t listed = 4;
  static constexpr std::uint64_t saved = 8;  ///< A checkpoint has it.
  static constexpr std::uint32_t flag_bits = 4;
  static constexpr std::uint32_t chunk_size = 1024;
  static constexpr std::size_t ahead = 12;
  static constexpr std::uint32_t many_keys = 32'768;  ///< They do not stay in the cache.

  struct Undo {
    Entry* entry;
    std::uint64_t marks;
    std::uint32_t row;
    bool appended;
    T value;
  };

  struct Foreseen {
    KeyView key{Values()};
    const Value* row = nullptr;
    Entry* entry = nullptr;  ///< Probably the key's.
  };

  static KeyView key_of(const KeyView& key) { return key; }
  /// `room` has a place for each field.
  [[gnu::always_inline]] KeyView key_of(const Tuple& in, Value* room) const {
    if (fields_.size() == 1) [[likely]]
      return KeyView({&in[fields_.front()], 1});
    for (std::size_t i = 0; i < fields_.size(); ++i) room[i] = in[fields_[i]];
    return KeyView({room, fields_.size()});
  }

  [[gnu::flatten]] void foresee(const gale_batch batch) {
    foreseen_.resize(rows_ahead);
    foreseen_values_.resize(rows_ahead * fields_.size());
    const std::span<Foreseen> rows(foreseen_.data(), foreseen_count_);
    std::array<std::uint32_t, rows_ahead> hashes;
    const auto take_keys = [&](auto key_in) {
      for (std::uint32_t i = 0, first = foreseen_from_; i < rows.size(); ++i) {
        const Tuple in(nullptr, batch, first + i);
        const KeyView key = key_in(in, i);
        rows[i].key = key;
        rows[i].row = in.values().data();
        hashes[i] = hash_of(key, last_slot_);
      }
    };
    if (fields_.size() == 1) {
      take_keys([place = fields_.front().position_in(batch.input)](const Tuple& in, std::size_t /*i*/) {
        return KeyView({&in.values()[place], 1});
      });
    } else {
      take_keys([&](const Tuple& in, std::size_t i) {
        return key_of(in, foreseen_values_.data() + (i * fields_.size()));
      });
    }
    for (std::uint32_t i = 0; i < rows.size() && count_ > many_keys; ++i) index_.prefetch(hashes[i]);
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
      rows[i].entry = &at(std::min(index_.guess(hashes[i]), count_ - 1));
      __builtin_prefetch(rows[i].entry);
    }
    for (std::uint32_t i = 0; i < rows.size() && count_ > many_keys; ++i) {
      if (rows[i].key.is_viewed()) rows[i].entry->key.prefetch();
    }
  }

  static std::uint32_t hash_of(const KeyView& key, Slot slot) {
    if constexpr (has_slots)
      return key.hash_with(slot);
    else
      return key.hash();
  }
  static Millis written_at(const Entry& entry) { return static_cast<Millis>(entry.marks >> flag_bits); }
  Entry& at(std::uint32_t number) { return chunks_[number / chunk_size][number % chunk_size]; }

  /// Returns the place for the old value. It has been used before, so a copy seldom needs to allocate.
  T& note_undo(Entry& entry, bool appended) {
    if (next_undo_ == undo_.end()) [[unlikely]]
      make_room_for_undo();
    Undo& next = *next_undo_++;
    next.entry = &entry;
    next.marks = entry.marks;
    next.row = row();
    next.appended = appended;
    return next.value;
  }

  /// A log that starts over stays in the cache.
  [[gnu::noinline]] void make_room_for_undo() {
    auto needed = undo_.end();
    while (needed != undo_.begin() && !undoes_whole_calls() && needed[-1].row == row()) --needed;
    const std::size_t size = undo_.size();
    if (undoes_whole_calls() ||
        needed - undo_.begin() < std::max<std::ptrdiff_t>(undo_.end() - needed, 128)) {
      undo_.resize((2 * size) + 1);
      next_undo_ = undo_.begin() + static_cast<std::ptrdiff_t>(size);
    } else {
      next_undo_ = std::move(needed, undo_.end(), undo_.begin());
    }
  }

  void read_clock() {
    if (lifetime_ == 0) return;
    const Millis now = task().wall_time();
    expired_until_ = now - lifetime_;
    written_now_ = (static_cast<std::uint64_t>(now) << flag_bits) | live | changed | listed | saved;
  }

  [[gnu::always_inline]] std::uint32_t number_of(const KeyView& key, Slot slot) {
    return index_.find(hash_of(key, slot), [&](std::uint32_t number) {
      return at(number).key == key && at(number).slot == slot;
    });
  }
  [[gnu::always_inline]] Entry* locate(const KeyView& key, Slot slot) {
    const std::uint32_t number = number_of(key, slot);
    return number != KeyIndex::none ? &at(number) : nullptr;
  }
  [[gnu::always_inline]] Entry* locate(const Tuple& in, Slot slot) {
    was_asked_ |= std::exchange(last_slot_, slot) == slot;
    const std::uint32_t place = row() - foreseen_from_;
    if (place < foreseen_count_ && foreseen_[place].row == in.values().data()) {
      const auto& [key, values, entry] = foreseen_[place];
      // A free entry has the key of the empty string.
      return entry->key == key && entry->slot == slot && entry->marks != 0 ? entry : locate(key, slot);
    }
    return locate(key_of(in), slot);
  }

  [[gnu::noinline]] Entry& add(KeyView key, Slot slot) {
    if (free_.empty()) {
      if (count_ == KeyIndex::none - 1) throw Fatal("a state has more keys than one task can hold");
      if (count_ % chunk_size == 0) chunks_.emplace_back().reserve(chunk_size);
      chunks_.back().emplace_back();
      free_.push_back(count_++);
    }
    Entry& entry = at(free_.back());
    entry.key = Key(key);
    entry.slot = slot;
    index_.add(hash_of(key, slot), free_.back());
    free_.pop_back();
    return entry;
  }

  void release(Entry& entry) {
    free_.push_back(number_of(entry.key, entry.slot));
    index_.remove(hash_of(entry.key, entry.slot), free_.back());
    entry = {};
  }

  void prefetch_listed_after(std::size_t place) const {
    if (place + (2 * ahead) >= listed_.size()) return;
    __builtin_prefetch(listed_[place + (2 * ahead)]);
    listed_[place + ahead]->key.prefetch();
  }

  void list(Entry& entry) {
    if ((entry.marks & listed) == 0) listed_.push_back(&entry);
  }

  [[gnu::noinline]] void mark_written(Entry& entry) {
    if (!is_live(entry)) entry.value = T{};
    list(entry);
    entry.marks = written_now_ & (entry.marks | ~saved);
  }

  void remove(Entry& entry) {
    list(entry);
    entry.marks = (entry.marks & saved) | listed;
    entry.value = T{};
  }

  /// It looks at more entries than can have been added, so the expired do not pile up.
  void remove_expired() {
    for (std::size_t left = std::min<std::size_t>(count_, (count_ / 16) + (2 * listed_.size()) + 1024);
         left > 0; --left) {
      Entry& entry = at(static_cast<std::uint32_t>(expiry_cursor_++ % count_));
      if ((entry.marks & live) != 0 && !is_live(entry)) remove(entry);
    }
  }

  void put_unchanged(std::uint64_t wanted) {
    if (wanted == 0) return;
    for (; round_cursor_ < count_ && wanted > 0; ++round_cursor_) {
      if ((at(round_cursor_).marks & (live | listed)) != live) continue;
      put_entry(at(round_cursor_));
      --wanted;
    }
    if (round_cursor_ < count_) return;
    round_cursor_ = 0;
    lap();
  }

  void put_entry(const Entry& entry) {
    for (std::size_t i = 0; i < fields_.size(); ++i) key_values_[i] = entry.key[i];
    if constexpr (has_slots) key_values_.back() = entry.slot;
    put(key_values_.data(), (entry.marks & live) != 0 ? &entry.value : nullptr, written_at(entry));
  }

  void restore(const gale_entry& stored, const KeyedDeclaration<T>& declared) {
    const KeyView key({static_cast<const Value*>(stored.key), fields_.size()});
    Slot slot{};
    if constexpr (has_slots) slot = Value(stored.key[fields_.size()]).integer();
    Entry* entry = locate(key, slot);
    if (stored.value == nullptr) {
      if (entry != nullptr) release(*entry);
      return;
    }
    if (entry == nullptr) entry = &add(key, slot);
    entry->value = declared.read(stored.version, *stored.value);
    // What was saved with no time to live starts it now.
    const std::uint64_t written =
        stored.written != 0 && lifetime_ > 0 ? stored.written : written_now_ >> flag_bits;
    entry->marks = (written << flag_bits) | live | saved;
  }

  /// Unless their start is saved, each restore would start them again.
  void list_new_lifetimes() {
    for_each([&](Entry& entry) {
      if (entry.marks >> flag_bits != written_now_ >> flag_bits) return;
      list(entry);
      entry.marks |= listed;
    });
  }

  KeyIndex index_;
  std::vector<std::vector<Entry>> chunks_;
  std::vector<Undo> undo_;
  std::vector<Undo>::iterator next_undo_ = undo_.begin();
  std::uint64_t written_now_ = live | changed | listed | saved;
  std::vector<Field> fields_;
  std::vector<Value> key_values_;  ///< With room for a slot.
  std::vector<Foreseen> foreseen_;
  std::vector<Value> foreseen_values_;
  std::uint32_t foreseen_from_ = 0;
  std::uint32_t foreseen_count_ = 0;
  bool was_asked_ = false;  ///< For an input's key, in the last slot, since the last look ahead.
  [[no_unique_address]] Slot last_slot_{};
  std::vector<Entry*> listed_;
  std::vector<std::uint32_t> free_;
  std::uint32_t count_ = 0;
  std::uint32_t count_at_save_ = 0;
  std::uint32_t round_cursor_ = 0;
  std::uint64_t expiry_cursor_ = 0;
  Millis lifetime_;  ///< 0 for ever.
  Millis expired_until_ = -1;
};

}  // namespace gale::detail
