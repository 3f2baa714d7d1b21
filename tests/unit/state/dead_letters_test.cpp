#include "storage/blob.hpp"
#include "storage/dead_letter_folder.hpp"
#include "support/sandbox.hpp"
#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

class DeadLetters : public testing::Test {
 protected:
  static void store(storage::DeadLetterFolder& writer, const std::vector<std::uint64_t>& identities) {
    std::vector<storage::DeadLetter> letters;
    letters.reserve(identities.size());
    for (const std::uint64_t identity : identities)
      letters.push_back({.identity = identity, .tuple = identity});
    writer.store(letters);
  }

  void list(const std::string& run) {
    listed.clear();
    storage::DeadLetterFolder(folder, run).for_each([&](Value letter) {
      listed.push_back(letter["tuple"].integer());
    });
  }

  [[nodiscard]] std::vector<Data> records() const {
    std::vector<Data> all;
    storage::DeadLetterFolder(folder).for_each([&](Value record) { all.emplace_back(record); });
    return all;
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
  storage::DeadLetterFolder writer(folder, "run");
  storage::LetterChanges::unpack(storage::LetterChanges{{letter}}.pack()).apply_to(writer);
  const std::vector<Data> found = records();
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
  storage::DeadLetterFolder first(folder, "run");
  store(first, {1, 2, 1});
  store(first, {2, 3});
  storage::DeadLetterFolder second(folder, "run");
  store(second, {3, 4, 1});
  list("run");
  EXPECT_THAT(listed, ElementsAre(1, 2, 3, 4));
}

TEST_F(DeadLetters, OfEachRunAreKeptApart) {
  list("");
  EXPECT_THAT(listed, IsEmpty());
  storage::DeadLetterFolder earlier(folder, "rerun");
  store(earlier, {1, 2});
  storage::DeadLetterFolder later(folder, "run");
  store(later, {1});
  list("run");
  EXPECT_THAT(listed, ElementsAre(1));
  list("");
  EXPECT_THAT(listed, ElementsAre(1, 2, 1));
}

TEST_F(DeadLetters, InSoundFilesAreListedBeforeTheOthersAreNamed) {
  storage::DeadLetterFolder writer(folder, "run");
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
  storage::DeadLetterFolder writer(folder, "run");
  store(writer, {1});
  std::filesystem::rename(folder, box / "away");
  box.write(folder, "a file in its place");
  EXPECT_THAT([&] { store(writer, {2}); }, throws<std::exception>(folder));
  std::filesystem::remove(folder);
  std::filesystem::rename(box / "away", folder);
  store(writer, {2});
  list("run");
  EXPECT_THAT(listed, ElementsAre(1, 2));
}

TEST_F(DeadLetters, ThatWereRemovedStayAwayWhenARecoveryStoresThemAgain) {
  storage::DeadLetterFolder first(folder, "run");
  store(first, {1, 2});
  store(first, {3});
  first.remove({storage::key_of(records()[0]), storage::key_of(records()[2])});
  for (int round = 0; round < 2; ++round) {
    storage::DeadLetterFolder recovered(folder, "run");
    store(recovered, {1, 2, 3});
    list("run");
    EXPECT_THAT(listed, ElementsAre(2));
    recovered.tidy();
  }
  first.tidy_for_new_run();
  EXPECT_THAT(os::names_in(folder), ElementsAre(testing::EndsWith(".run.letters")));
  EXPECT_EQ(records().size(), 1);
}

TEST_F(DeadLetters, ThatFailAgainKeepTheirIdAndSourceAndCountTheirReplays) {
  storage::DeadLetterFolder writer(folder, "run");
  storage::LetterChanges{{{.identity = 1, .source = Data::map({{"line", 7}})}}}.apply_to(writer);
  const Data first = records().at(0);
  for (const int replays : {1, 2}) {
    const Data earlier = records().at(0);
    const storage::LetterChanges changes{{{.identity = 9, .replayed = earlier}}, {storage::key_of(earlier)}};
    for (int times = 0; times < 2; ++times) storage::LetterChanges::unpack(changes.pack()).apply_to(writer);
    const std::vector<Data> now = records();
    ASSERT_EQ(now.size(), 1);
    EXPECT_EQ(Data::list({now[0]["id"], now[0]["source"], now[0]["replays"]}),
              Data::list({first["id"], first["source"], replays}));
  }
}

TEST_F(DeadLetters, AreRequestedUntilRemovedOrUntilTheNextRequest) {
  storage::DeadLetterFolder writer(folder, "run");
  store(writer, {1, 2, 3});
  const std::vector<Data> all = records();
  const std::string request = writer.request_replay({all[0], all[2]});
  EXPECT_EQ(writer.latest_request(), request);
  writer.remove({storage::key_of(all[0])});
  EXPECT_THAT(writer.requested(request), ElementsAre(all[2]));
  EXPECT_EQ(writer.request_replay({}), "");
  EXPECT_EQ(writer.latest_request(), "");
  EXPECT_THAT(writer.requested(request), IsEmpty());
}

}  // namespace
}  // namespace gale::test
