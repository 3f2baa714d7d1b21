// A bolt's input, and the handle that keeps one from being acked when execute returns.
#pragma once

#include <cstdint>
#include <gale/value.hpp>
#include <string_view>
#include <utility>
#include <vector>

namespace gale {

/// A field's position in each of a bolt's inputs. Get one from Context::field.
class Field {
 public:
  explicit Field(std::vector<std::uint32_t> positions) : positions_(std::move(positions)) {}
  [[nodiscard]] std::uint32_t position_in(std::uint32_t input) const { return positions_[input]; }

 private:
  std::vector<std::uint32_t> positions_;
};

/// An input that is settled later, once, from any thread. It keeps no values: copy what you need.
/// One that is dropped unsettled fails, and so does one that is held past the message timeout.
class Held {
 public:
  Held() = default;
  Held(gale_host* host, std::uint64_t handle) : host_(host), handle_(handle) {}
  Held(Held&& other) noexcept : host_(other.host_), handle_(std::exchange(other.handle_, 0)) {}
  Held& operator=(Held&& other) noexcept {
    Held replaced(std::move(other));
    std::swap(host_, replaced.host_);
    std::swap(handle_, replaced.handle_);
    return *this;
  }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() { fail("a held input was dropped without an ack"); }

  void ack() { settle(GALE_OK, {}); }
  void fail(std::string_view why) { settle(GALE_FAILED, why); }
  void reject(std::string_view why) { settle(GALE_REJECTED, why); }
  /// Pauses the task, and executes this input again afterwards.
  void unavailable(std::string_view why) { settle(GALE_UNAVAILABLE, why); }
  /// Starts the timeout afresh. The task's thread only.
  void touch() const {
    if (handle_ != 0) host_->touch(host_, handle_);
  }

  /// False once settled or moved from.
  explicit operator bool() const { return handle_ != 0; }
  [[nodiscard]] std::uint64_t handle() const { return handle_; }

 private:
  void settle(gale_status status, std::string_view why) {
    if (handle_ != 0) host_->settle(host_, std::exchange(handle_, 0), status, {why.data(), why.size()});
  }

  gale_host* host_ = nullptr;
  std::uint64_t handle_ = 0;
};

/// Valid, with the views taken from it, until the call that received it returns.
class Tuple {
 public:
  Tuple(gale_host* host, const gale_batch& batch, std::uint32_t row)
      : host_(host),
        values_(static_cast<const Value*>(batch.values) + (std::size_t{row} * batch.width), batch.width),
        input_(batch.input),
        source_task_(batch.source_task) {}

  [[nodiscard]] Values values() const { return values_; }
  [[nodiscard]] const Value& operator[](const Field& field) const {
    return values_[field.position_in(input_)];
  }
  [[nodiscard]] std::string_view text(const Field& field) const { return (*this)[field].text(); }
  [[nodiscard]] std::int64_t integer(const Field& field) const { return (*this)[field].integer(); }
  [[nodiscard]] double real(const Field& field) const { return (*this)[field].real(); }

  /// Which of Context::inputs it came from.
  [[nodiscard]] std::uint32_t input() const { return input_; }
  [[nodiscard]] std::uint32_t source_task() const { return source_task_; }

  /// Takes over the duty to ack this input. At most once per input.
  [[nodiscard]] Held hold() const { return {host_, host_->hold(host_, 0)}; }
  /// The same for an input that first waits in a queue: its timeout starts at Held::touch.
  [[nodiscard]] Held hold_queued() const { return {host_, host_->hold(host_, GALE_HOLD_QUEUED)}; }

 private:
  gale_host* host_;
  Values values_;
  std::uint32_t input_;
  std::uint32_t source_task_;
};

}  // namespace gale
