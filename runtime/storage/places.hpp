// Blobs in a folder, on Nimbus or in S3.
#pragma once

#include <memory>

#include "control/place.hpp"
#include "storage/blobs.hpp"
#include "storage/dead_letter_folder.hpp"

namespace gale::storage {

/// Unless the place waits, an outage throws Unreachable.
std::unique_ptr<Blobs> open(const control::Place& place);

inline DeadLetterFolder open_letters(const control::Place& place, std::string run = "") {
  return {open(place), open(place / DeadLetterFolder::requests_folder), std::move(run)};
}

}  // namespace gale::storage
