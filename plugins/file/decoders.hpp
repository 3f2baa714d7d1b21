// Bytes that are made from other bytes, which they borrow. One thread.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "bookmark.hpp"
#include "bytes.hpp"

namespace gale::file {

/// Nothing more can be read from a source.
class Damaged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Every few MiB it notes an Entrance, and keeps the last few.
class Decoder : public Bytes {
 public:
  /// Null if there is none at or before this offset of the output.
  [[nodiscard]] const Entrance* entrance_before(std::uint64_t offset) const;
  /// The source now goes on at `entrance.input`. Makes the output go on at `offset`.
  void enter(const Entrance& entrance, std::uint64_t offset);

 protected:
  explicit Decoder(Bytes& source) : source_(source), buffer_(std::size_t{64} << 10U) {}

  /// Like Bytes::produce.
  virtual std::size_t decode(std::span<char> room) = 0;
  virtual void restore(std::string_view state) = 0;

  /// Reads more input, behind what is not used yet. False if there is none for now.
  bool refill();
  [[nodiscard]] bool source_ended() const { return source_.ended(); }
  [[nodiscard]] std::span<char> input() const { return {input_, available_}; }
  void use(std::size_t count) {
    input_ += count;
    available_ -= count;
    used_ += count;
  }

  [[nodiscard]] bool wants_entrance() const { return made_ >= next_entrance_; }
  /// For `decode`, when it is about to return `count`.
  void note_entrance(std::size_t count, std::string state);

 private:
  static constexpr std::uint64_t entrance_spacing = std::uint64_t{4} << 20U;

  std::size_t produce(std::span<char> room) final;

  Bytes& source_;
  std::vector<char> buffer_;
  char* input_ = buffer_.data();
  std::size_t available_ = 0;
  std::uint64_t used_ = 0;
  std::uint64_t made_ = 0;
  std::uint64_t wanted_from_ = 0;
  std::uint64_t next_entrance_ = entrance_spacing;
  std::deque<Entrance> entrances_;
};

/// Reading the result throws Damaged where the data is corrupt or cut short.
std::unique_ptr<Decoder> gunzip(Bytes& compressed);

/// What is not valid in `encoding` becomes a byte that is not valid UTF-8, and so spoils only its
/// own record. Throws if iconv does not know the encoding.
std::unique_ptr<Decoder> to_utf8(Bytes& encoded, const std::string& encoding);

/// Throws if iconv does not know the encoding.
void check_encoding(const std::string& encoding);
bool names_utf8(const std::string& encoding);

}  // namespace gale::file
