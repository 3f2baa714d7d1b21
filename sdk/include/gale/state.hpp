// Managed state: it is in every checkpoint, follows its key when tasks are added or removed, and
// keeps no trace of an attempt that failed. Declare it in `describe`, and open it in the constructor:
//
//   d.key({"user"}).state<double>("total");
//   gale::Keyed<double> total_{context, "total"};
//   total_[in] += in.real(amount_);
//
// Use it on the task's thread. A reference is valid until the call into the plugin returns.
#pragma once

#include <gale/detail/cell.hpp>
#include <gale/detail/table.hpp>

namespace gale {

/// What has a key: an input, or a Key from a timer, a visit or Keyed::key_of.
template <class T>
concept HasKey = std::same_as<T, Tuple> || std::same_as<T, Key>;

namespace detail {

template <class T, class Slot>
KeyView key_in(Table<T, Slot>& table, const HasKey auto& of) {
  if constexpr (std::same_as<decltype(of), const Tuple&>)
    return table.key_of(of);
  else
    return of;
}

}  // namespace detail

/// A T for each key.
template <class T>
class Keyed {
 public:
  Keyed(const Context& context, const std::string& name)
      : table_(&detail::Stores::require<detail::Table<T>>(
            context, name, "state<" + detail::Codec<T>::name() + ">(\"" + name + "\")")) {}

  /// For changing. A new key starts as T{}. The old value is copied, in case the attempt fails.
  T& operator[](const HasKey auto& of) { return table_->change(of).value; }
  /// For reading; null if the key has none.
  [[nodiscard]] const T* find(const HasKey auto& of) const { return table_->find(of); }
  /// Adds to a list without copying it.
  template <class Item>
  void append(const HasKey auto& of, Item&& item) {
    table_->append(of, std::forward<Item>(item));
  }
  void erase(const HasKey auto& of) { table_->erase(of); }

  /// The input's key, to keep for later.
  [[nodiscard]] Key key_of(const Tuple& in) const { return Key(table_->key_of(in)); }

  /// Calls `visit(const Key&, const T&)` for each of this task's keys, in no set order.
  template <class Visit>
  void for_each(Visit visit) const {
    table_->for_each([&](const auto& entry) { visit(entry.key, entry.value); });
  }
  /// The same for those that were written since the last checkpoint. See Bolt::checkpoint.
  template <class Visit>
  void for_each_changed(Visit visit) const {
    table_->for_each_changed([&](const auto& entry) { visit(entry.key, entry.value); });
  }

 private:
  detail::Table<T>* table_;
};

/// Any number of Ts for each key, by an integer such as a time. Each is changed and saved by itself.
/// The members are like those of Keyed.
template <class T>
class Slotted {
 public:
  Slotted(const Context& context, const std::string& name)
      : table_(&detail::Stores::require<detail::Table<T, std::int64_t>>(
            context, name, "slotted_state<" + detail::Codec<T>::name() + ">(\"" + name + "\")")) {}

  T& at(const HasKey auto& of, std::int64_t slot) { return table_->change(of, slot).value; }
  [[nodiscard]] const T* find(const HasKey auto& of, std::int64_t slot) const {
    return table_->find(of, slot);
  }
  template <class Item>
  void append(const HasKey auto& of, std::int64_t slot, Item&& item) {
    table_->append(of, std::forward<Item>(item), slot);
  }
  void erase(const HasKey auto& of, std::int64_t slot) { table_->erase(of, slot); }
  [[nodiscard]] Key key_of(const Tuple& in) const { return Key(table_->key_of(in)); }

  /// Calls `visit(const Key&, std::int64_t slot, const T&)`.
  template <class Visit>
  void for_each(Visit visit) const {
    table_->for_each([&](const auto& entry) { visit(entry.key, entry.slot, entry.value); });
  }

 private:
  detail::Table<T, std::int64_t>* table_;
};

/// One T for the task. It starts as T{}.
template <class T>
class PerTask {
 public:
  PerTask(const Context& context, const std::string& name)
      : cell_(&detail::Stores::require<detail::Cell<T>>(
            context, name, "task_state<" + detail::Codec<T>::name() + ">(\"" + name + "\")")) {}

  [[nodiscard]] const T& get() const { return cell_->get(); }
  /// The old value is copied, in case the attempt fails.
  T& change() { return cell_->change(); }

 private:
  detail::Cell<T>* cell_;
};

template <class T>
KeyedDeclaration<T>& Shape::state(std::string name) {
  return declare_state(std::make_shared<KeyedDeclaration<T>>(std::move(name), "keyed"));
}

template <class T>
KeyedDeclaration<T>& Shape::slotted_state(std::string name) {
  return declare_state(std::make_shared<detail::SlottedDeclaration<T>>(std::move(name)));
}

template <class T>
std::unique_ptr<detail::Store> detail::SlottedDeclaration<T>::open(const Context& context,
                                                                   std::uint32_t index) const {
  return std::make_unique<Table<T, std::int64_t>>(context, index, *this);
}

template <class T>
TaskDeclaration<T>& Shape::task_state(std::string name) {
  return declare_state(std::make_shared<TaskDeclaration<T>>(std::move(name), "task"));
}

template <class T>
std::unique_ptr<detail::Store> KeyedDeclaration<T>::open(const Context& context, std::uint32_t index) const {
  return std::make_unique<detail::Table<T>>(context, index, *this);
}

template <class T>
std::unique_ptr<detail::Store> TaskDeclaration<T>::open(const Context& context, std::uint32_t index) const {
  auto cell = std::make_unique<detail::Cell<T>>(context, index, *this);
  std::vector<T> restored = cell->take_restored();
  for (std::size_t i = 1; i < restored.size(); ++i) merge_(restored.front(), restored[i]);
  if (!restored.empty()) cell->start_with(std::move(restored.front()));
  return cell;
}

}  // namespace gale
