#include "plugin/catalog.hpp"

#include "folder.hpp"

namespace gale::plugin {
namespace {

Catalog catalog_of(const Tiers& folders, Duration patience = 60s) {
  return Catalog(folders, GALE_WORKER, patience);
}

Names planned_fields(Catalog& catalog, const Data& context = Data::map({{"field", "tail"}})) {
  return catalog.plan(catalog.all().at(0), context).streams.at(0).fields;
}

TEST(Catalog, DescribesAndPlansThroughAWorker) {
  LibraryFolder folder;
  const std::string file = folder.add("good");
  Catalog catalog = catalog_of({{folder.path()}});
  ASSERT_EQ(catalog.all().size(), 1);
  const topology::PluginSpec& plugin = catalog.all()[0];
  EXPECT_EQ(plugin.name, "chameleon");
  EXPECT_EQ(plugin.file, file);
  EXPECT_EQ(plugin.summary, "Changes colour.");
  EXPECT_EQ(plugin.options.at(0).fallback, Value(2.0));
  EXPECT_EQ(plugin.options.at(0).minimum, 0.5);
  EXPECT_THAT([&] { planned_fields(catalog, Data::map({})); }, ThrowsMessage<Error>("it needs a field"));
  const std::string long_name(1'000'000, 'x');
  EXPECT_THAT(planned_fields(catalog, Data::map({{"field", long_name}})), ElementsAre(long_name));
}

TEST(Catalog, TakesTheDescribedShapeOfAPluginThatCannotPlan) {
  LibraryFolder folder;
  folder.add("planless");
  Catalog catalog = catalog_of({{folder.path()}});
  EXPECT_THAT(planned_fields(catalog), ElementsAre("skin"));
}

TEST(Catalog, NamesEveryBrokenLibraryAtOnce) {
  LibraryFolder folder;
  const std::vector<std::pair<std::string, std::string>> faults{
      {"crashes_in_describe", "its process was killed by SIGABRT while being loaded and described"},
      {"crashes_in_load", "its process was killed by SIGABRT"},
      {"exits_in_load", "its process exited with status 0"},
      {"malformed", "the description of 'chameleon' is malformed: expected list, found int"},
      {"other_abi", "built for plugin ABI version 99"},
      {"prints_in_describe", "it writes to standard output"},
      {"refuses", "'chameleon' cannot describe itself: no licence"}};
  std::vector<testing::Matcher<std::string>> wanted{testing::Not(HasSubstr(folder.add("quiet")))};
  wanted.reserve(faults.size() + 1);
  for (const auto& [name, cause] : faults) wanted.emplace_back(HasSubstr(folder.add(name) + ": " + cause));
  EXPECT_THAT([&] { catalog_of({{folder.path()}}); }, ThrowsMessage<UsageError>(testing::AllOfArray(wanted)));
}

TEST(Catalog, GivesUpOnALibraryThatHangs) {
  LibraryFolder folder;
  const std::string file = folder.add("hangs_in_describe");
  EXPECT_THAT([&] { catalog_of({{folder.path()}}, 100ms); },
              ThrowsMessage<UsageError>(StartsWith(file + ": it gave no answer in 100ms")));
}

TEST(Catalog, NamesALibraryThatMisbehavesWhilePlanning) {
  for (const char* name : {"crashes_in_plan", "prints_in_plan"}) {
    LibraryFolder folder;
    const std::string file = folder.add(name);
    folder.add("newer");
    Catalog catalog = catalog_of({{folder.path()}});
    EXPECT_THAT([&] { planned_fields(catalog); }, ThrowsMessage<LibraryError>(StartsWith(file + ": ")));
    EXPECT_EQ(catalog.plan(catalog.all().at(1), Data::map({{"field", "f"}})).streams.size(), 1);
  }
}

TEST(Catalog, RefusesTwoPluginsOfOneNameAndKindInATier) {
  LibraryFolder one;
  LibraryFolder other;
  const auto names_both =
      AllOf(HasSubstr(one.add("a")), HasSubstr(other.add("b")), HasSubstr("bolt 'chameleon'"));
  EXPECT_THAT(([&] { catalog_of({{one.path(), other.path()}}); }), ThrowsMessage<UsageError>(names_both));
  LibraryFolder alone;
  const std::string file = alone.add("twice");
  EXPECT_THAT([&] { catalog_of({{alone.path()}}); }, ThrowsMessage<UsageError>(StartsWith(file)));
}

TEST(Catalog, LetsASpoutAndABoltShareAName) {
  LibraryFolder folder;
  folder.add("bolt");
  folder.add("spout");
  EXPECT_EQ(catalog_of({{folder.path()}}).all().size(), 2);
}

TEST(Catalog, PrefersAnEarlierTierAndSaysSo) {
  LibraryFolder early;
  LibraryFolder late;
  const std::string winner = early.add("z");
  const std::string hidden = late.add("a");
  const Catalog catalog = catalog_of({{early.path()}, {late.path()}});
  ASSERT_EQ(catalog.all().size(), 1);
  EXPECT_EQ(catalog.all()[0].file, winner);
  EXPECT_THAT(catalog.notes(), ElementsAre(HasSubstr(winner + " hides the one in " + hidden)));
}

TEST(Catalog, SeesOnlySharedObjectsAndEachOnlyOnce) {
  LibraryFolder folder;
  std::filesystem::create_symlink(folder.add("good"), folder.path() / "link.so");
  for (const char* name : {"notes.txt", "old.so.1", "._good.so"})
    os::write_file(folder.path() / name, "text");
  const Catalog catalog =
      catalog_of({{folder.path(), folder.path() / "."}, {folder.path(), folder.path() / "absent"}});
  EXPECT_EQ(catalog.all().size(), 1);
  EXPECT_THAT(catalog.notes(), IsEmpty());
}

}  // namespace
}  // namespace gale::plugin
