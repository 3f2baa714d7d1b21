// Bytes that are made from other bytes, which they borrow. One thread.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "bytes.hpp"

namespace gale::file {

/// Nothing more can be read from a source.
class Damaged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reading the result throws Damaged where the data is corrupt or cut short.
std::unique_ptr<Bytes> gunzip(Bytes& compressed);

/// What is not valid in `encoding` becomes a byte that is not valid UTF-8, and so spoils only its
/// own record. Throws if iconv does not know the encoding.
std::unique_ptr<Bytes> to_utf8(Bytes& encoded, const std::string& encoding);

/// Throws if iconv does not know the encoding.
void check_encoding(const std::string& encoding);
bool names_utf8(const std::string& encoding);

}  // namespace gale::file
