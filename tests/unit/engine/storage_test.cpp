#include "coordination/local_store.hpp"
#include "storage/blob.hpp"
#include "storage/dead_letters.hpp"
#include "support/sandbox.hpp"
#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

using coordination::Lifetime;

constexpr storage::BlobFormat sample_format{"sample", 2};

TEST(Blob, GivesBackAnyContent) {
  const Sandbox box;
  Random random(1);
  for (const std::string& content : {std::string(), std::string("\n\n"), random_bytes(random, 100'000)}) {
    storage::write_blob(box / "blob", sample_format, content);
    EXPECT_EQ(storage::read_blob(box / "blob", sample_format), content);
  }
}

TEST(Blob, IsRefusedByNameWhereverItIsChangedOrCut) {
  const Sandbox box;
  storage::write_blob(box / "blob", sample_format, "two\nlines");
  const std::string whole = box.read("blob");
  const auto read = [&] { storage::read_blob(box / "blob", sample_format); };
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 0x40;
    for (const std::string& damaged : {changed, whole.substr(0, at), whole + whole[at]}) {
      box.write("blob", damaged);
      EXPECT_THAT(read, throws((box / "blob is damaged").string())) << at;
    }
  }
}

TEST(Blob, OfANewerFormatOrAnotherKindIsRefusedByName) {
  const Sandbox box;
  const auto read = [&] { storage::read_blob(box / "blob", sample_format); };
  storage::write_blob(box / "blob", {"sample", 3}, "content");
  EXPECT_THAT(read, throws((box / "blob has format 3, from a newer version").string()));
  storage::write_blob(box / "blob", {"other", 2}, "content");
  EXPECT_THAT(read, throws((box / "blob").string()));
}

class DeadLetters : public testing::Test {
 protected:
  static void store(storage::DeadLetterWriter& writer, const std::vector<std::uint64_t>& identities) {
    std::vector<storage::DeadLetter> letters;
    letters.reserve(identities.size());
    for (const std::uint64_t identity : identities)
      letters.push_back({.identity = identity, .tuple = identity});
    writer.store(letters);
  }

  void list(std::string_view run) {
    listed.clear();
    storage::for_each_dead_letter(folder, run,
                                  [&](Value letter) { listed.push_back(letter["tuple"].integer()); });
  }

  Sandbox box;
  os::Path folder = box / "letters";
  std::vector<std::int64_t> listed;
};

TEST_F(DeadLetters, KeepAllTheirFactsAndTuplesAtTheLimits) {
  const Data tuple =
      Data::map({{"deep", nested(64)}, {"big", Value::binary(std::string(GALE_MAX_TUPLE_BYTES, '\xff'))}});
  const storage::DeadLetter letter{
      1, "parse", 3, "why", 10, tuple, Data::map({{"stream", "s"}}), Data::map({{"line", 7}})};
  storage::DeadLetterWriter(folder, "run").store({&letter, 1});
  std::vector<Data> found;
  storage::for_each_dead_letter(folder, "", [&](Value stored) { found.emplace_back(stored); });
  ASSERT_EQ(found.size(), 1);
  const Value stored = found[0];
  EXPECT_THAT(std::string(stored["id"].text()), testing::MatchesRegex("[0-9a-f]{16}"));
  EXPECT_THAT(std::string(stored["time"].text()), testing::MatchesRegex("[-0-9]{10}T[:.0-9]{12}Z"));
  EXPECT_EQ(Data::list({stored["component"], stored["task"], stored["reason"], stored["attempts"],
                        stored["input"], stored["source"]}),
            Data::list({"parse", 3, "why", 10, letter.input, letter.source}));
  EXPECT_EQ(stored["tuple"], tuple);
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(folder).permissions(), perms::owner_all);
}

TEST_F(DeadLetters, AreStoredOnceInARunEvenByALaterProcess) {
  storage::DeadLetterWriter first(folder, "run");
  store(first, {1, 2, 1});
  store(first, {2, 3});
  storage::DeadLetterWriter second(folder, "run");
  store(second, {3, 4, 1});
  list("run");
  EXPECT_THAT(listed, ElementsAre(1, 2, 3, 4));
}

TEST_F(DeadLetters, OfEachRunAreKeptApart) {
  list("");
  EXPECT_THAT(listed, IsEmpty());
  storage::DeadLetterWriter earlier(folder, "rerun");
  store(earlier, {1, 2});
  storage::DeadLetterWriter later(folder, "run");
  store(later, {1});
  list("run");
  EXPECT_THAT(listed, ElementsAre(1));
  list("");
  EXPECT_THAT(listed, ElementsAre(1, 2, 1));
}

TEST_F(DeadLetters, InSoundFilesAreListedBeforeTheOthersAreNamed) {
  storage::DeadLetterWriter writer(folder, "run");
  store(writer, {1});
  const os::Path damaged = *std::filesystem::directory_iterator(folder);
  box.append(damaged, "x");
  storage::write_blob(folder / "0.0.run.letters", {"dead-letters", 99}, "");
  store(writer, {2});
  EXPECT_THAT([&] { list(""); }, throws(damaged.string() + " is damaged"));
  EXPECT_THAT([&] { list(""); }, throws("0.0.run.letters has format 99, from a newer version"));
  EXPECT_THAT(listed, ElementsAre(2));
}

TEST_F(DeadLetters, ThatCouldNotBeWrittenAreNotTakenForStored) {
  storage::DeadLetterWriter writer(folder, "run");
  store(writer, {1});
  std::filesystem::rename(folder, box / "away");
  EXPECT_THAT([&] { store(writer, {2}); }, throws<std::exception>(folder));
  std::filesystem::rename(box / "away", folder);
  store(writer, {2});
  list("run");
  EXPECT_THAT(listed, ElementsAre(1, 2));
}

TEST(LocalStore, WritesOnlyOverTheVersionThatWasRead) {
  const Sandbox box;
  coordination::LocalStore store(box / "store");
  EXPECT_FALSE(store.compare_and_set("a", 1, "absent", Lifetime::durable));
  EXPECT_TRUE(store.compare_and_set("a", 0, "first", Lifetime::durable));
  const std::uint64_t changes = store.changes();
  EXPECT_FALSE(store.compare_and_set("a", 0, "stale", Lifetime::durable));
  EXPECT_EQ(std::pair(store.get("a")->text, store.changes()), std::pair(std::string("first"), changes));
  EXPECT_TRUE(store.compare_and_set("a", store.get("a")->version, "second", Lifetime::durable));
  EXPECT_GT(store.changes(), changes);
}

TEST(LocalStore, ListsTheNamesDirectlyBelowAPath) {
  const Sandbox box;
  coordination::LocalStore store(box / "store");
  for (const char* path : {"t/b/x", "t/b/y", "t/a", "t/a-z/x", "t2/c", "t"})
    store.set(path, "", Lifetime::ephemeral);
  EXPECT_THAT(store.list("t"), ElementsAre("a", "a-z", "b"));
  EXPECT_THAT(store.list("t/a"), IsEmpty());
}

TEST(LocalStore, KeepsOnlyDurableRecordsForTheNextProcess) {
  const Sandbox box;
  {
    coordination::LocalStore store(box / "store");
    store.set("t/v1.2/a.b", "old", Lifetime::durable);
    store.set("t/v1.2/a.b", "new", Lifetime::durable);
    store.set("t/v1.2/seen", "now", Lifetime::ephemeral);
  }
  box.write("store/t/v1.2/half.record.tmp", "left by a crash");
  const coordination::LocalStore store(box / "store");
  EXPECT_THAT(store.list("t/v1.2"), ElementsAre("a.b"));
  EXPECT_EQ(store.get("t/v1.2/a.b")->text, "new");
}

TEST(LocalStore, RefusesADamagedRecordByName) {
  const Sandbox box;
  coordination::LocalStore(box / "store").set("a", "text", Lifetime::durable);
  box.append("store/a.record", "x");
  EXPECT_THAT([&] { return coordination::LocalStore(box / "store").changes(); },
              throws("a.record is damaged"));
}

}  // namespace
}  // namespace gale::test
