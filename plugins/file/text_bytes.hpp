// An input's bytes as UTF-8 text, through the decoders that its first bytes call for. One thread.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "raw_bytes.hpp"

namespace gale::file {

class TextBytes {
 public:
  explicit TextBytes(std::unique_ptr<RawBytes> raw) : raw_(std::move(raw)) {}

  /// False until enough bytes have come to tell. Throws Damaged.
  bool choose_decoders(const std::string& encoding);

  [[nodiscard]] Bytes& text() const { return decoders_.empty() ? *raw_ : *decoders_.back(); }
  [[nodiscard]] RawBytes& raw() const { return *raw_; }
  /// Such text cannot be entered in the middle.
  [[nodiscard]] bool is_decoded() const { return !decoders_.empty(); }
  /// The text is known to be the raw bytes.
  [[nodiscard]] bool is_plain() const { return stage_ == Stage::text && !is_decoded(); }

 private:
  std::unique_ptr<RawBytes> raw_;
  std::vector<std::unique_ptr<Bytes>> decoders_;  // each reads the one before
  enum class Stage : std::uint8_t { compression, encoding, text } stage_ = Stage::compression;
};

}  // namespace gale::file
