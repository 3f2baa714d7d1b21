// Where a task emits. Use it on the task's thread, during the call that passed it.
//
//   out.emit(word, 1);
//   out.to(errors_).anchored(held).emit(text);
#pragma once

#include <array>
#include <cstdint>
#include <gale/detail/tray.hpp>
#include <gale/tuple.hpp>
#include <gale/value.hpp>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace gale {

/// A declared stream. Get one from Context::stream.
struct Stream {
  std::uint32_t index = 0;
};

/// A spout's own name for a tuple.
using Id = std::uint64_t;

class Output {
 public:
  Output(gale_host* host, Stream stream) : host_(host) { address_.stream = stream.index; }

  /// Copies the values and never blocks. Throws if the tuple does not fit its stream or a limit.
  template <std::convertible_to<Value>... T>
  [[gnu::always_inline]] void emit(const T&... values) {
    if (fits_tray(sizeof...(T))) [[likely]] {
      detail::TrayRow row(host_->tray, sizeof...(T));
      if ((row.put(Value(values)) && ...)) [[likely]] {
        row.finish(tag());
        return;
      }
    }
    const std::array<Value, sizeof...(T)> row{Value(values)...};
    send(row.data(), 1, row.size());
  }
  void emit_values(Values values) {
    if (!fits_tray(values.size()) || !detail::TrayRow(host_->tray, values.size()).put_all(values, tag()))
        [[unlikely]]
      send(values.data(), 1, values.size());
  }
  /// Emits a tuple for each `width` values.
  void emit_rows(Values values, std::size_t width) {
    if (width == 0 || values.size() % width != 0) throw std::invalid_argument("emit_rows needs whole rows");
    send(values.data(), values.size() / width, width);
  }
  /// Emits, and returns the ids of the receiving tasks, valid until the next emit.
  std::span<const std::uint32_t> emit_and_list_targets(Values values) {
    Output listing = *this;
    listing.address_.flags |= GALE_EMIT_TARGETS;
    listing.emit_values(values);
    std::uint32_t count = 0;
    const std::uint32_t* tasks = host_->targets(host_, &count);
    return {tasks, count};
  }

  // Each of these returns a changed copy.

  [[nodiscard]] Output to(Stream stream) const {
    return changed([&](Address& address) { address.stream = stream.index; });
  }
  /// Names the receiver, which must subscribe with a direct grouping.
  [[nodiscard]] Output to_task(std::uint32_t task) const {
    return changed([&](Address& address) { address.direct_task = task; });
  }
  /// Leaves out the executing input as an anchor. From a spout, the tuple is not tracked.
  [[nodiscard]] Output unanchored() const {
    return changed([](Address& address) { address.flags |= GALE_EMIT_UNANCHORED; });
  }
  /// For spouts: `ack` or `fail` will be called with this id.
  [[nodiscard]] Output with_id(Id id) const {
    return changed([&](Address& address) {
      address.flags |= GALE_EMIT_ID;
      address.id = id;
    });
  }
  /// Adds held inputs as anchors: if the new tuple fails, so do they.
  [[nodiscard]] Output anchored(std::span<const Held> inputs) const {
    auto anchors = anchors_ ? std::make_shared<Handles>(*anchors_) : std::make_shared<Handles>();
    for (const Held& input : inputs) anchors->push_back(input.handle());
    return anchored_to(std::move(anchors));
  }
  [[nodiscard]] Output anchored(const Held& input) const { return anchored({&input, 1}); }
  /// The same by Held::handle, for inputs that are not side by side in memory.
  [[nodiscard]] Output anchored_handles(std::vector<std::uint64_t> handles) const {
    if (anchors_) handles.insert(handles.end(), anchors_->begin(), anchors_->end());
    return anchored_to(std::make_shared<Handles>(std::move(handles)));
  }

  /// True when the receivers are behind, or the executor has other work: return soon.
  [[nodiscard]] bool should_yield() const { return __atomic_load_n(&host_->yield, __ATOMIC_RELAXED) != 0; }

 protected:
  [[nodiscard]] gale_host* host() const { return host_; }

 private:
  using Handles = std::vector<std::uint64_t>;

  struct Address {
    std::uint32_t stream = 0;
    std::uint32_t flags = 0;
    std::uint32_t direct_task = 0;
    Id id = 0;
  };

  /// Another thread is left to the host, which refuses it.
  [[nodiscard, gnu::always_inline]] bool fits_tray(std::size_t width) const {
    const gale_tray& tray = host_->tray;
    return tray_thread_ == __builtin_thread_pointer() && tray.rows < tray.capacity &&
           tray.kind == GALE_TRAY_KIND(address_.stream, address_.flags, width);
  }
  [[nodiscard]] Id tag() const { return (address_.flags & GALE_EMIT_ID) != 0 ? address_.id : host_->row; }

  [[gnu::noinline]] void send(const Value* values, std::size_t rows, std::size_t width) const {
    const gale_emit request{sizeof request,
                            address_.flags,
                            address_.stream,
                            address_.direct_task,
                            static_cast<std::uint32_t>(rows),
                            static_cast<std::uint32_t>(width),
                            anchors_ ? static_cast<std::uint32_t>(anchors_->size()) : 0,
                            values,
                            anchors_ ? anchors_->data() : nullptr,
                            address_.id};
    const gale_status status = host_->emit(host_, &request);
    if (status != GALE_OK) [[unlikely]]
      refused(host_, status);
  }
  template <class Change>
  [[nodiscard]] Output changed(Change change) const {
    Output copy = *this;
    change(copy.address_);
    if (copy.address_.direct_task != 0) copy.tray_thread_ = nullptr;
    return copy;
  }
  [[nodiscard]] Output anchored_to(std::shared_ptr<const Handles> anchors) const {
    Output copy = *this;
    copy.anchors_ = std::move(anchors);
    copy.tray_thread_ = nullptr;
    return copy;
  }
  [[noreturn, gnu::cold, gnu::noinline]] static void refused(gale_host* host, gale_status status) {
    const gale_text why = host->error(host);
    const std::string text(why.data, why.size);
    if (status == GALE_REJECTED) throw Reject(text);
    if (status == GALE_FATAL) throw Fatal(text);
    throw std::runtime_error(text);
  }

  gale_host* host_;
  const void* tray_thread_ = __builtin_thread_pointer();  ///< Null if its emits cannot go to the tray.
  Address address_;
  std::shared_ptr<const Handles> anchors_;
};

}  // namespace gale
