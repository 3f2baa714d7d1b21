// An input's bytes as UTF-8 text, through the decoders that its first bytes call for. One thread.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "decoders.hpp"
#include "raw_bytes.hpp"

namespace gale::file {

class TextBytes {
 public:
  explicit TextBytes(std::unique_ptr<RawBytes> raw) : raw_(std::move(raw)) {}

  /// False until enough bytes have come to tell. Throws Damaged.
  bool choose_decoders(const std::string& encoding);

  /// The way into decoded text at or before `offset`; empty if none is at hand.
  [[nodiscard]] Entrances entrances_before(std::uint64_t offset) const;
  /// Plain text needs no entrances.
  void seek(std::uint64_t offset, const Entrances& entrances = {});

  [[nodiscard]] Bytes& text() const { return is_decoded() ? static_cast<Bytes&>(*decoders_.back()) : *raw_; }
  [[nodiscard]] RawBytes& raw() const { return *raw_; }
  [[nodiscard]] bool is_decoded() const { return !decoders_.empty(); }
  /// The text is known to be the raw bytes.
  [[nodiscard]] bool is_plain() const { return stage_ == Stage::text && !is_decoded(); }

 private:
  std::unique_ptr<RawBytes> raw_;
  std::vector<std::unique_ptr<Decoder>> decoders_;  // each reads the one before
  enum class Stage : std::uint8_t { compression, encoding, text } stage_ = Stage::compression;
};

}  // namespace gale::file
