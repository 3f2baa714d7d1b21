// What all of a task's managed states have in common: they undo failed attempts, and save and restore
// themselves through the host. The task's thread only.
#pragma once

#include <gale/abi_checkpoint.h>

#include <gale/context.hpp>
#include <gale/detail/codec.hpp>
#include <memory>
#include <string>
#include <vector>

namespace gale::detail {

class Store {
 public:
  Store(const Context& context, std::uint32_t index)
      : host_(context.task().host()), calls_(context.task().state_calls()), index_(index) {}
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  /// These two enclose each call into the plugin.
  virtual void begin_call() {}
  virtual void end_call() = 0;
  /// Takes back what this call has done from the row on.
  virtual void undo(std::uint32_t failed_row) = 0;
  virtual void save() = 0;
  /// These rows, of which there are up to `rows_ahead`, are executed next.
  virtual void look_ahead(const gale_batch& /*batch*/, std::uint32_t /*first*/, std::uint32_t /*end*/) {}
  /// Unless this is called, only the row in hand may have to be undone.
  void expect_whole_undos() { undoes_whole_calls_ = true; }

  static constexpr std::uint32_t rows_ahead = 64;

 protected:
  [[nodiscard]] bool undoes_whole_calls() const { return undoes_whole_calls_; }
  [[nodiscard]] std::uint32_t row() const { return __atomic_load_n(&host_->row, __ATOMIC_RELAXED); }
  [[nodiscard]] Task task() const { return Task(host_); }

  template <class Visit>
  void for_each_saved(Visit visit) {
    gale_entry entry{};
    gale_status status = GALE_OK;
    while ((status = calls_->next(host_, index_, &entry)) == GALE_OK) visit(entry);
    if (status == GALE_FINISHED) return;
    const gale_text why = host_->error(host_);
    throw Fatal(std::string(why.data, why.size));
  }

  std::uint64_t quota(std::uint64_t entries, std::uint64_t changed) {
    return calls_->quota(host_, index_, entries, changed);
  }
  void lap() { calls_->lap(host_, index_); }
  void stage(std::string_view output) { calls_->stage(host_, {output.data(), output.size()}); }

  /// A null `value` removes the entry.
  template <class T>
  void put(const Value* key, const T* value, Millis written) {
    arena_.reset();
    const Value view = value != nullptr ? Codec<T>::view(*value, arena_) : Value();
    const gale_entry entry{key, value != nullptr ? &view : nullptr, written, 0};
    calls_->put(host_, index_, &entry);
  }

 private:
  gale_host* host_;
  const gale_state_host* calls_;
  std::uint32_t index_;
  bool undoes_whole_calls_ = false;
  Arena arena_;
};

/// A task's stores, restored. They are opened before its plugin is constructed.
class Stores {
 public:
  Stores(const Context& context, const Shape& shape) {
    if (!shape.states().empty() && shape.to_data()["states"] != context.facts()["states"]) {
      throw Fatal("the plugin declares other state than when the topology was checked; start the run again");
    }
    for (const auto& declared : shape.states()) {
      add(declared->name(), declared->open(context, static_cast<std::uint32_t>(all_.size())));
    }
  }

  void add(std::string name, std::unique_ptr<Store> store) {
    all_.emplace_back(std::move(name), std::move(store));
  }

  /// The first store of this type that has the name, or any name if it is empty; null if there is none.
  template <class Kind>
  [[nodiscard]] Kind* find(std::string_view name = {}) const {
    for (const auto& [known, store] : all_) {
      auto* found = dynamic_cast<Kind*>(store.get());
      if (found != nullptr && (name.empty() || known == name)) return found;
    }
    return nullptr;
  }

  /// The same for a plugin's constructor. `declaration` is what would have made it.
  template <class Kind>
  static Kind& require(const Context& context, std::string_view name, const std::string& declaration) {
    Kind* found = context.stores() != nullptr ? context.stores()->find<Kind>(name) : nullptr;
    if (found == nullptr) throw std::invalid_argument("`describe` or `plan` must declare " + declaration);
    return *found;
  }

  void expect_whole_undos() {
    for (const auto& [name, store] : all_) store->expect_whole_undos();
  }
  void look_ahead(const gale_batch& batch, std::uint32_t first, std::uint32_t end) {
    for (const auto& [name, store] : all_) store->look_ahead(batch, first, end);
  }
  void begin_call() {
    for (const auto& [name, store] : all_) store->begin_call();
  }
  void end_call() {
    for (const auto& [name, store] : all_) store->end_call();
  }
  void undo(std::uint32_t failed_row) {
    for (const auto& [name, store] : all_) store->undo(failed_row);
  }
  void save() {
    begin_call();
    for (const auto& [name, store] : all_) store->save();
  }

 private:
  std::vector<std::pair<std::string, std::unique_ptr<Store>>> all_;
};

}  // namespace gale::detail
