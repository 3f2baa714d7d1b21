#include "simulation/simulator/disk.hpp"

#include <system_error>

namespace gale::sim {

void Disk::put(const std::string& name, std::string_view head, std::string_view content) {
  check_room();
  files[name].assign(head).append(content);
}

std::string Disk::get(const std::string& name) const {
  const auto file = files.find(name);
  if (file == files.end()) throw std::system_error(ENOENT, std::generic_category(), place_of(name));
  return file->second;
}

Names Disk::list() const {
  Names names;
  for (const auto& [name, content] : files) names.push_back(name);
  return names;
}

void Disk::store(std::span<const storage::DeadLetter> letters) {
  check_room();
  for (const storage::DeadLetter& letter : letters) {
    const Value earlier = letter.replayed;
    const bool is_new = earlier.is_null();
    const Data record =
        Data::map({{"id", is_new ? Data(std::to_string(letter.identity)) : Data(earlier["id"])},
                   {"component", letter.component},
                   {"task", letter.task},
                   {"tuple", letter.tuple},
                   {"input", letter.input},
                   {"source", is_new ? letter.source : Data(earlier["source"])},
                   {"replays", is_new ? 0 : earlier["replays"].integer() + 1}});
    const std::string key = storage::key_of(record);
    if (known_keys_.insert(key).second) records.emplace(key, record);
  }
  if (on_letters) on_letters(letters);
}

void Disk::remove(const Names& keys) {
  check_room();
  for (const std::string& key : keys) records.erase(key);
}

std::vector<Data> Disk::requested(const std::string& request) const {
  std::vector<Data> found;
  if (request.empty()) return found;
  for (const std::string& key : requests_.at(request)) {
    if (records.contains(key)) found.push_back(records.at(key));
  }
  return found;
}

std::string Disk::request_replay() {
  std::string name = "request " + std::to_string(requests_.size());
  Names& keys = requests_[name];
  for (const auto& [key, record] : records) {
    if (!record["input"].is_null()) keys.push_back(key);
  }
  return name;
}

void Disk::check_room() const {
  if (full) throw std::system_error(ENOSPC, std::generic_category(), "cannot write");
}

}  // namespace gale::sim
