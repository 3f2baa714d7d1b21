// A place for named files that never change. Any thread. Errors name the file.
#pragma once

#include <gale/description.hpp>
#include <string>
#include <string_view>

#include "control/place.hpp"
#include "os/files.hpp"

namespace gale::storage {

class Blobs {
 public:
  virtual ~Blobs() = default;

  /// Writes `head` and then `content`: in whole and durably, or it throws.
  virtual void put(const std::string& name, std::string_view head, std::string_view content) = 0;
  /// Throws what `is_missing` knows if there is none.
  [[nodiscard]] virtual std::string get(const std::string& name) const = 0;
  /// It may also have what a crash left of a `put`: the name with an ending of its own.
  [[nodiscard]] virtual Names list() const = 0;
  virtual void remove(const std::string& name) = 0;
  /// The name as a message gives it.
  [[nodiscard]] virtual std::string place_of(const std::string& name) const = 0;
};

inline bool is_missing(const std::exception& error) {
  const auto* const failure = dynamic_cast<const std::system_error*>(&error);
  return failure != nullptr && failure->code() == std::errc::no_such_file_or_directory;
}

/// The folder is made by the first `put`.
class BlobFolder final : public Blobs {
 public:
  explicit BlobFolder(os::Path folder) : folder_(std::move(folder)) {}

  void put(const std::string& name, std::string_view head, std::string_view content) override {
    os::make_private_directory(folder_);
    os::write_file_durably(folder_ / control::plain_name(name), {head, content});
  }
  [[nodiscard]] std::string get(const std::string& name) const override {
    return os::read_file(folder_ / control::plain_name(name));
  }
  [[nodiscard]] Names list() const override { return os::names_in(folder_); }
  void remove(const std::string& name) override {
    std::filesystem::remove(folder_ / control::plain_name(name));
  }
  [[nodiscard]] std::string place_of(const std::string& name) const override { return folder_ / name; }

 private:
  os::Path folder_;
};

}  // namespace gale::storage
