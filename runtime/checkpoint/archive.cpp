#include "checkpoint/archive.hpp"

#include <sstream>
#include <unordered_set>

#include "base/error.hpp"
#include "storage/blob.hpp"

namespace gale::checkpoint {
namespace {

/// A manifest is as Manifest::pack gives it, a state as ChainWriter does, and an output is its bytes.
constexpr storage::BlobFormat format{"checkpoint", 1};

std::optional<Stamp> stamp_of(const std::string& name) {
  Stamp stamp;
  char dot = 0;
  std::istringstream text(name);
  return text >> stamp.incarnation >> dot >> stamp.epoch ? std::optional(stamp) : std::nullopt;
}

}  // namespace

Draft Draft::of(Stamp stamp, std::string_view label, wire::Buffer content, std::uint64_t entries) {
  Part part{fmt::format("{}.{}.{}", stamp.incarnation, stamp.epoch, label),
            storage::checksum_of(content.view()), content.size(), entries};
  return {std::move(part), std::move(content).release()};
}

Draft Draft::of(Stamp stamp, std::string_view label, std::string_view content) {
  wire::Buffer copy;
  copy.append(content);
  return of(stamp, label, std::move(copy));
}

void Archive::write(const Draft& draft) {
  storage::write_blob(blobs_, draft.part.name, format, draft.content.bytes);
}

std::string Archive::read(const Part& part) const {
  std::string content;
  try {
    content = storage::read_blob(blobs_, part.name, format);
  } catch (const std::system_error& error) {
    if (!storage::is_missing(error)) throw Error("{}", error.what());
    throw Error("{} is missing", blobs_.place_of(part.name));
  }
  if (storage::checksum_of(content) != part.checksum) {
    throw Error("{} is damaged: it is not the file that the checkpoint was made with",
                blobs_.place_of(part.name));
  }
  return content;
}

control::Checkpoint Archive::write_manifest(Stamp stamp, const Manifest& manifest, std::string_view label) {
  const Draft draft = Draft::of(stamp, label, manifest.pack());
  write(draft);
  const std::scoped_lock lock(mutex_);
  cached_name_ = draft.part.name;
  cached_ = std::make_shared<Manifest>(manifest);
  return {.epoch = stamp.epoch, .manifest = draft.part.name, .checksum = draft.part.checksum};
}

std::shared_ptr<const Manifest> Archive::manifest(const control::Checkpoint& checkpoint) {
  if (checkpoint.manifest.empty()) return std::make_shared<Manifest>();
  const std::scoped_lock lock(mutex_);
  if (cached_name_ != checkpoint.manifest) {
    cached_ = std::make_shared<Manifest>(Manifest::unpack(read({checkpoint.manifest, checkpoint.checksum})));
    cached_name_ = checkpoint.manifest;
  }
  return cached_;
}

void Archive::sweep(const control::Checkpoint& checkpoint) {
  std::unordered_set<std::string> needed{checkpoint.manifest};
  for (Part& part : manifest(checkpoint)->parts()) needed.insert(std::move(part.name));
  const std::optional<Stamp> committed = stamp_of(checkpoint.manifest);
  for (const std::string& name : blobs_.list()) {
    const std::optional<Stamp> made = stamp_of(name);
    if (made && made <= committed && !needed.contains(name)) blobs_.remove(name);
  }
}

void Archive::publish_letters(const control::Checkpoint& checkpoint, storage::DeadLetterStore& letters) {
  const auto committed = manifest(checkpoint);
  for (const Part& part : committed->letters) storage::LetterChanges::unpack(read(part)).apply_to(letters);
}

}  // namespace gale::checkpoint
