#include "plugin/library.hpp"

#include <sys/stat.h>

#include "folder.hpp"

namespace gale::plugin {
namespace {

void expect_refused(const std::string& file, const std::string& cause) {
  EXPECT_THAT([&] { load_library(file); },
              ThrowsMessage<Error>(AllOf(StartsWith(file + ": "), HasSubstr(cause))));
}

TEST(Library, GivesItsComponentsByNameAndKind) {
  LibraryFolder folder;
  const std::string file = folder.add("good");
  EXPECT_EQ(&load_component(file, "chameleon", GALE_BOLT), load_library(file).data());
  EXPECT_THAT([&] { load_component(file, "chameleon", GALE_SPOUT); },
              ThrowsMessage<Error>(file + ": it has no spout called 'chameleon'"));
}

TEST(Library, MayHaveTheLongerComponentsOfANewerSdk) {
  LibraryFolder folder;
  const auto components = load_library(folder.add("newer"));
  ASSERT_EQ(components.size(), 2);
  EXPECT_STREQ(components[1].name, "second");
  EXPECT_EQ(components[1].execute(nullptr, nullptr), GALE_OK);
}

TEST(Library, IsRefusedIfItBreaksTheAbi) {
  LibraryFolder folder;
  expect_refused(folder.add("other_abi"), "ABI version 99, but this Gale has version 1");
  expect_refused(folder.add("null"), "returned null");
  expect_refused(folder.add("empty"), "no components");
  expect_refused(folder.add("short"), "the size 16");
  expect_refused(folder.add("nameless"), "component 1 has no name");
  expect_refused(folder.add("incomplete"), "'chameleon' has no 'execute' function");
}

TEST(Library, IsRefusedIfASymbolIsMissing) {
  LibraryFolder folder;
  expect_refused(folder.add("a", "unresolved"), "shared library: undefined symbol: defined_nowhere");
  expect_refused(folder.add("b", "unrelated"), "does not export gale_plugin()");
}

TEST(Library, IsRefusedIfTheFileIsNoLibrary) {
  const LibraryFolder folder;
  os::write_file(folder.path() / "text.so", std::string(100, 'x'));
  expect_refused(folder.path() / "text.so", "shared library: invalid ELF header");
  expect_refused(folder.path() / "absent.so", "No such file");
  ASSERT_EQ(::mkfifo((folder.path() / "pipe.so").c_str(), 0600), 0);
  expect_refused(folder.path() / "pipe.so", "not a regular file");
}

}  // namespace
}  // namespace gale::plugin
