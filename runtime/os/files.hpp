// Whole files. What is created here is for its owner only. Errors name the path.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"

namespace gale::os {

using Path = std::filesystem::path;

/// Opens with O_CLOEXEC added to `flags`.
Descriptor open_file(const Path& path, int flags);

/// Reads no more than `limit` bytes.
std::string read_file(const Path& path, std::size_t limit = std::string::npos);

void write_all(int fd, std::string_view bytes, const std::string& what);
void write_file(const Path& path, std::string_view bytes);

/// Replaces the file in one step that survives a power cut. A crash may leave `path`.tmp behind.
void write_file_durably(const Path& path, std::initializer_list<std::string_view> pieces);

/// Moves a file or folder, durably.
void move_durably(const Path& from, const Path& to);

/// What is in a folder, sorted; nothing if there is no such folder.
std::vector<std::string> names_in(const Path& folder);

/// Creates the folder and any missing parents, durably.
void make_private_directory(const Path& path);

/// An exclusive lock that lasts as long as the descriptor; nothing if another process has it.
std::optional<Descriptor> try_lock(const Path& path);

/// Takes the places of any standard streams that are closed, so that no file or socket gets one and
/// is written to by mistake. Using them still fails.
void reserve_standard_streams();

/// The folder of the running executable.
Path program_directory();

}  // namespace gale::os
