// Whole files. What is created here is for its owner only. Errors name the path.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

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
void write_file_durably(const Path& path, std::string_view bytes);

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
