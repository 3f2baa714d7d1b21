// Where a task emits. Use it on the task's thread, during the call that passed it.
//
//   out.emit(word, 1);
//   out.to(errors_).anchored(held).emit(text);
#pragma once

#include <array>
#include <cstdint>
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
  Output(gale_host* host, Stream stream) : host_(host) {
    request_.size = sizeof request_;
    request_.stream = stream.index;
  }

  /// Copies the values and never blocks. Throws if the tuple does not fit its stream or a limit.
  template <std::convertible_to<Value>... T>
  void emit(const T&... values) {
    const std::array<Value, sizeof...(T)> row{Value(values)...};
    emit_values(row);
  }
  void emit_values(Values values) { send(values.data(), 1, values.size()); }
  /// Emits a tuple for each `width` values, which is quicker than emitting them one by one.
  void emit_rows(Values values, std::size_t width) {
    if (width == 0 || values.size() % width != 0) throw std::invalid_argument("emit_rows needs whole rows");
    send(values.data(), values.size() / width, width);
  }
  /// Emits, and returns the ids of the receiving tasks, valid until the next emit.
  std::span<const std::uint32_t> emit_and_list_targets(Values values) {
    Output listing = *this;
    listing.request_.flags |= GALE_EMIT_TARGETS;
    listing.emit_values(values);
    std::uint32_t count = 0;
    const std::uint32_t* tasks = host_->targets(host_, &count);
    return {tasks, count};
  }

  // Each of these returns a changed copy.

  [[nodiscard]] Output to(Stream stream) const {
    return changed([&](gale_emit& request) { request.stream = stream.index; });
  }
  /// Names the receiver, which must subscribe with a direct grouping.
  [[nodiscard]] Output to_task(std::uint32_t task) const {
    return changed([&](gale_emit& request) { request.direct_task = task; });
  }
  /// Leaves out the executing input as an anchor. From a spout, the tuple is not tracked.
  [[nodiscard]] Output unanchored() const {
    return changed([](gale_emit& request) { request.flags |= GALE_EMIT_UNANCHORED; });
  }
  /// For spouts: `ack` or `fail` will be called with this id.
  [[nodiscard]] Output with_id(Id id) const {
    return changed([&](gale_emit& request) {
      request.flags |= GALE_EMIT_ID;
      request.id = id;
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

  void send(const Value* values, std::size_t rows, std::size_t width) {
    request_.values = values;
    request_.rows = static_cast<std::uint32_t>(rows);
    request_.width = static_cast<std::uint32_t>(width);
    const gale_status status = host_->emit(host_, &request_);
    if (status != GALE_OK) [[unlikely]]
      refused(status);
  }
  template <class Change>
  [[nodiscard]] Output changed(Change change) const {
    Output copy = *this;
    change(copy.request_);
    return copy;
  }
  [[nodiscard]] Output anchored_to(std::shared_ptr<const Handles> anchors) const {
    Output copy = *this;
    copy.request_.anchors = anchors->data();
    copy.request_.anchor_count = static_cast<std::uint32_t>(anchors->size());
    copy.anchors_ = std::move(anchors);
    return copy;
  }
  [[noreturn, gnu::cold, gnu::noinline]] void refused(gale_status status) const {
    const gale_text why = host_->error(host_);
    const std::string text(why.data, why.size);
    if (status == GALE_REJECTED) throw Reject(text);
    if (status == GALE_FATAL) throw Fatal(text);
    throw std::runtime_error(text);
  }

  gale_host* host_;
  gale_emit request_{};
  std::shared_ptr<const Handles> anchors_;
};

}  // namespace gale
